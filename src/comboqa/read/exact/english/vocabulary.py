"""The English that the calculator knows. A word that is neither here nor in the table makes it decline."""

from functools import lru_cache

from comboqa.read.exact.english.words import key_set

# What columns hold, by the words of their headers.
MONEY = key_set(
    "amount total revenue sales cost spend spent spending expense value turnover income paid charge subtotal"
)
PRICE = key_set("price cost fee rate")
PAY = key_set("salary pay wage compensation earnings")
QUANTITY = key_set("quantity qty units stock hand count pcs pieces")
RANK = key_set("rank ranking position pos place placing finish finished standing seed")
IDENTIFIER = key_set("id no nr num # code sku ref reference zip postcode phone")
REMARKS = key_set("note remark comment")
# As a whole header, in the singular, these number the rows. "Games" counts something; "Game" does not.
SERIAL = key_set("round week game match episode stage tier level division lane floor grade version")
NAME = key_set("name title")
TIME = key_set(
    "year season date month day when released release built founded formed established opened born quarter"
)
PLACE = key_set("city town location venue place site country nation state region office stadium county")
PERSON = key_set(
    "person name employee staff worker player athlete driver rider contestant candidate member student "
    "author artist owner manager rep salesperson assignee winner champion individual competitor participant "
    "delegate representative runner swimmer cyclist skier jockey"
)
PARTIES = key_set("customer client supplier vendor company team club nation country opponent party school")
ADDITIVE = MONEY | QUANTITY | key_set("hours profit budget")
# Adding these up means nothing, so "the highest" is of one row.
NOT_ADDITIVE = (
    PAY
    | RANK
    | key_set(
        "price age height weight length depth rate rating score speed year percent % average margin time"
    )
)

HEIGHT, AGE = key_set("height elevation"), key_set("age")
LENGTH = key_set("length duration distance time span")

ROWS = key_set(
    "row entry record line item time occasion instance listing thing one everyone everybody everything"
)
EVENTS = key_set("game match fight race competition tournament event contest round bout")

# Each word of a family may stand for any other, where the table does not have the word itself.
FAMILIES = (
    key_set("revenue sales turnover amount income value money total"),
    key_set("spend spent spending expense expenditure cost amount money paid pay total"),
    key_set("price cost priced"),
    PAY | key_set("earn earner paid payroll"),
    key_set("quantity qty units pieces"),
    key_set("stock inventory quantity qty"),
    key_set("employee staff worker person headcount workforce personnel colleague"),
    key_set("customer client buyer account"),
    key_set("supplier vendor merchant payee"),
    key_set("product item article sku"),
    key_set("order purchase transaction sale"),
    key_set("expense transaction payment claim purchase"),
    key_set("department dept division"),
    key_set("department dept team"),
    key_set("rep salesperson representative seller agent"),
    key_set("category type kind class"),
    key_set("plant factory site facility"),
    key_set("store shop branch"),
    key_set("ticket issue case"),
    key_set("hire hired joined join start started"),
    key_set("country nation nationality"),
    key_set("city town location"),
    key_set("venue stadium location site ground arena"),
    key_set("team club"),
    key_set("team opponent opposition"),
    key_set("school institution university college"),
    key_set("film movie title"),
    key_set("song single track title"),
    key_set("game match"),
    key_set("competition tournament event championship"),
    key_set("year season"),
    key_set("day date"),
    key_set("rank ranking position pos place placing"),
    key_set("attendance crowd spectator attended"),
    key_set("population inhabitant resident"),
    key_set("point pts"),
    key_set("draw tie drawn"),
    key_set("percent percentage % pct"),
    key_set("number no # num"),
    key_set("average avg"),
    key_set("hour hrs"),
)
# The spellings of one cell.
CELL_FAMILIES = (
    key_set("win w victory winner"),
    key_set("loss l defeat"),
    key_set("draw d tie drawn"),
    key_set("female f woman women"),
    key_set("male m man men"),
    key_set("usa us united_states"),
    key_set("uk united_kingdom"),
    key_set("cancelled canceled"),
)
YES, NO = key_set("yes y true"), key_set("no n false")


FILLERS = key_set(
    "a an the of in on at to for from by with as into is are was were be been being am has have had having "
    "do does did there here this that these those it its their his her they he she them we our us i me my "
    "you your can could would please kindly just know want need like let see check calculate compute "
    "work_out figure_out according according_to based shown given located situated placed made make making "
    "got get received receive held hold took take taken take_place took_place taken_place came come comes "
    "occur occurred happen happened recorded logged earned earn achieved achieve scored score played play "
    "competed compete participated belong belongs belonging work works working employ employed live lives "
    "used use using contain contains containing included include featured represented mentioned named "
    "called known column still yet during within among amongst across out_of currently ever so_far entire "
    "whole any either both also but whose directly immediately right exist exists went go bring_in "
    "brought_in generated generate shipped_to sent_to sold_to sold_by paid_to paid_by paid_with "
    "delivered_to handled_by billed_to place submitted raised incurred filed bought buy ordered purchased "
    "sell produced built finished finish ranked thanks thank hi hey hello quick question actually "
    "altogether other another up about s whats wondering able reached reach gained obtained awarded stored "
    "carry"
)
# These name the event that a figure measures ("units sold"). In a bare count they are a condition.
DEEDS = key_set(
    "sold win winning paid pay spent spend shipped released billed invoiced charged claimed worked"
)
# One of these inside a longer cell ("New York") is no reason to think that the cell is meant.
COMMON_ADJECTIVES = key_set(
    "new old big small large high low good bad great late early open long short full free real best major "
    "current former regular special general international national local foreign consecutive home away"
)

# A table with one of the first words among its headers is about the others, whatever its file is called.
SUBJECTS = (
    (key_set("salary department dept hire"), key_set("employee staff company")),
    (key_set("stock sku reorder"), key_set("inventory product stock")),
    (key_set("customer client"), key_set("sale revenue")),
    (key_set("bronze"), key_set("medal")),
    (key_set("opponent opposition visitor score result res victor"), EVENTS | key_set("season against team")),
    (key_set("competition tournament venue circuit"), EVENTS),
    (key_set("role director"), key_set("film movie")),
    (key_set("pts points wins losses played goals"), key_set("season league standings")),
)
EMPTY_TITLES = key_set("data sheet sheet1 table export book book1 untitled file list report copy final new")
UNITS = (
    key_set("m meter metre"),
    key_set("km kilometer kilometre"),
    key_set("km2 square_kilometers square_kilometres square_km sq_km"),
    key_set("ft feet foot"),
    key_set("mi mile"),
    key_set("kg kilogram kilo"),
    key_set("lb pound"),
    key_set("% percent"),
)
CURRENCIES = {"dollar": "$", "usd": "$", "euro": "€", "eur": "€", "pound": "£", "gbp": "£"}
ATTRIBUTES = {
    **dict.fromkeys(("old", "year old", "aged", "year of age"), AGE),
    **dict.fromkeys(("tall", "high"), HEIGHT),
    **dict.fromkeys(("weigh", "heavy"), key_set("weight")),
    "long": LENGTH,
    "deep": key_set("depth"),
    "born": key_set("birth dob"),
    "worth": MONEY,
    "died": key_set("death"),
    "sold": QUANTITY - key_set("stock hand"),
    "report to": key_set("manager supervisor"),
}
HAVING = key_set("has have had having with got")
PREPOSITIONS = key_set("in on at by of from to for during within")
PLACING = key_set("placed place finished finish came come ranked")
AUXILIARIES = key_set("is are was were do does did has have had")
GOODS = key_set("product item article sku model part")
# Tables are about these, but a row is not one of them.
ASKS_FOR_FIGURE = key_set("medal stock inventory team company league")


@lru_cache(maxsize=4096)
def kin(word: str, families: tuple[frozenset[str], ...] = FAMILIES) -> frozenset[str]:
    """The word, and those that share a family with it."""
    return frozenset({word}).union(*(family for family in families if word in family))


def subjects_implied(headers: set[str]) -> set[str]:
    return {word for signs, words in SUBJECTS if headers & signs for word in words}
