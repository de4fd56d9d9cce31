"""Layouts in which nothing but the cells says what is a header."""

import pytest
from table_files import chunks_of, rows_of

STAFF = "Name,Age,City\nAnn,30,Leeds\nBo,41,York\n"
STAFF_ROWS = ["Name: Ann; Age: 30; City: Leeds", "Name: Bo; Age: 41; City: York"]


@pytest.mark.parametrize("above", ["Staff list\n", "Staff list,,\n,,\n", "\n\nStaff list\n\n"])
def test_a_line_above_the_header_is_a_title(above):
    (chunk,) = chunks_of(above + STAFF)
    assert chunk.title == "data > Staff list"
    assert [part.text for part in chunk.parts] == STAFF_ROWS


@pytest.mark.parametrize(
    ("above", "note"), [("Exported:,3 May\n", "Exported: 3 May"), ("# By Ann, in May\n", "# By Ann in May")]
)
def test_a_short_row_above_the_header_is_a_note(above, note):
    assert rows_of(above + STAFF) == [note, *STAFF_ROWS]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("\n,,\n" + STAFF, id="empty rows above"),
        pytest.param(STAFF.replace("\n", "\n\n"), id="double-spaced"),
        pytest.param(STAFF.replace("Bo,", "Name,Age,City\nBo,"), id="header printed again"),
        pytest.param("".join(f",,{line},\n" for line in STAFF.splitlines()), id="empty columns around"),
    ],
)
def test_spacing_changes_nothing(text):
    assert rows_of(text) == STAFF_ROWS


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Country,2019,2020\nFrance,10,11\nSpain,12,13", "Country: France; 2019: 10; 2020: 11"),
        ("Name,2024-01-01,2024-02-01\nAnn,3,4\nBo,5,6", "Name: Ann; 2024-01-01: 3; 2024-02-01: 4"),
        ("Team,1,2,3\nReds,7,0,4\nBlues,5,9,2", "Team: Reds; 1: 7; 2: 0; 3: 4"),
        ("Item,unit_price\nTea,2\nMilk,3", "Item: Tea; unit price: 2"),
        ("Item,Weight\n,kg\nTea,2\nMilk,3", "Item: Tea; Weight kg: 2"),
        ("Name,Type\nid,int\nrank,int\nName,text", "Name: id; Type: int"),
        ("Name\nAnn\nBo", "Name: Ann"),
        ("Tea,2.5,2020-01-01\nMilk,3.5,2020-02-01\nRice,1.5,2020-03-01", "Tea, 2.5, 2020-01-01"),
        ("Ann,Cook\nBo,Driver\nCy,Cook\nDi,Cook", "Ann, Cook"),
        (
            ",2019,,2020,\nRegion,Units,Sales,Units,Sales\nNorth,1,10,2,20\nSouth,3,30,4,40",
            "Region: North; 2019 Units: 1; 2019 Sales: 10; 2020 Units: 2; 2020 Sales: 20",
        ),
    ],
    ids=[
        *("years", "dates", "rounds", "identifier", "units row", "a header's word in its column"),
        *("one column", "none, over figures", "none, over categories", "stacked"),
    ],
)
def test_headers(text, first):
    assert rows_of(text)[0] == first


def test_a_sections_label_reaches_its_rows():
    assert rows_of("Item,2019\nRevenue,\nCargo,1\nMail,3\nTotal revenue,4\nGrants,9\nCosts,\nFuel,5\n") == [
        "Section: Revenue; Item: Cargo; 2019: 1",
        "Section: Revenue; Item: Mail; 2019: 3",
        "Section: Revenue; Item: Total revenue; 2019: 4",
        "Item: Grants; 2019: 9",
        "Section: Costs; Item: Fuel; 2019: 5",
    ]


def test_a_row_with_one_known_cell_is_no_section():
    assert rows_of(STAFF.replace("Bo,", "Cy,,\nBo,")) == [STAFF_ROWS[0], "Name: Cy", STAFF_ROWS[1]]


def test_an_exported_merged_cell_reaches_its_rows_but_not_the_total():
    text = "Region,City,Sales\nNorth,Leeds,1\n,York,2\n,Hull,3\nSouth,Bath,4\n,Poole,5\n,Grand total,15\n"
    regions = [row.partition("City")[0] for row in rows_of(text)]
    assert regions == ["Region: North; "] * 3 + ["Region: South; "] * 2 + [""]


@pytest.mark.parametrize(
    "text",
    ["Owner,City\nAnn,Leeds\n,York\nBo,Hull\nCy,Bath", "Paid,City\nyes,Leeds\n,York\nyes,Hull\n,Bath\n,Ely"],
    ids=["few gaps", "a mark"],
)
def test_a_missing_value_is_not_filled_in(text):
    assert rows_of(text)[1] == "City: York"


def test_a_form_above_a_table():
    text = "Invoice,INV-7\nDate,2024-03-01\nCustomer,Acme\n\nItem,Qty,Price\nBolt,4,1.20\nNut,6,0.50\n"
    assert rows_of(text) == [
        "Invoice: INV-7",
        "Invoice: INV-7; Date: 2024-03-01",
        "Invoice: INV-7; Customer: Acme",
        "Item: Bolt; Qty: 4; Price: 1.20",
        "Item: Nut; Qty: 6; Price: 0.50",
    ]


@pytest.mark.parametrize(
    ("text", "last"),
    [
        (f"{STAFF}\nVan,Make,Km\nRed,Ford,900\nBlue,Fiat,70", "Van: Blue; Make: Fiat; Km: 70"),
        ("Name,Role\nAnn,Cook\nBo,Vet\n\nPlate,Make\nAB1,Ford\nCD2,Fiat", "Plate: CD2; Make: Fiat"),
        (
            "Staff\nName,Role\nAnn,Cook\nBo,Vet\n\nVans\nVan,Make\nRed,Ford\nBlue,Fiat",
            "Van: Blue; Make: Fiat",
        ),
        ("Name,Age,,Van,Km\nAnn,30,,Red,9\nBo,41,,Blue,7\nCy,22\nDi,50", "Van: Blue; Km: 7"),
    ],
    ids=["other kinds of value", "codes", "titles", "side by side"],
)
def test_two_tables_on_a_sheet_each_have_their_own_header(text, last):
    first, second = chunks_of(text)
    assert second.parts[-1].text == last
    assert first.table != second.table


def test_an_empty_row_or_column_inside_a_table_does_not_cut_it():
    (chunk,) = chunks_of("Name,Age,,2019,2020\nAnn,30,,1,2\nBo,41,,3,4\n\nCy,22,,5,6\nDi,50,,7,8\n")
    assert chunk.parts[-1].text == "Name: Di; Age: 50; 2019: 7; 2020: 8"


def test_tables_of_one_height_that_share_a_column_name_are_two():
    income, costs = chunks_of("Income,Amount,,Cost,Amount\nPay,900,,Rent,500\nTips,40,,Food,200\n")
    assert [row.text for row in income.parts] == ["Income: Pay; Amount: 900", "Income: Tips; Amount: 40"]
    assert costs.parts[0].text == "Cost: Rent; Amount: 500"
    assert income.table != costs.table
