"""Questions put to one table. The expected answers can be checked against the files in `office`."""

import pytest

ORDERS = {
    "How many orders are from the East region?": "4",
    "Could you please tell me how many orders came from the east": "4",
    "How many orders are there?": "8",
    "How many orders have been shipped to the West?": "2",
    "How many orders are neither cancelled nor pending?": "5",
    "How many orders are from the East or over $800?": "5",
    "How many orders are from the North, East or West?": "8",
    "How many orders from the North were cancelled?": "0",
    "How many orders were between $100 and $400?": "4",
    "How many orders were $900 or more?": "2",
    "What is the total of orders in the West?": "1050.25",
    "What's the value of all pending orders?": "540",
    "How many orders had 10 or more units?": "2",
    "How many orders were placed in March 2024?": "2",
    "How many orders in Q1 2024?": "4",
    "How many orders were placed last year?": "2",
    "How many orders were placed after 2024-03-09?": "3",
    "How many orders from January to March 2024?": "4",
    "How many customers are there?": "4",
    "How many drills did we sell?": "4",
    "What is the total amount of orders?": "3850.75",
    "What is the total order value for Acme Ltd?": "1660.50",
    "What is the total amount of shipped orders in the East in 2024?": "400",
    "What is the total amount excluding cancelled orders?": "3790.75",
    "What is the average order value in the West?": "350.08",
    "What is the median order amount?": "350",
    "What is the largest order amount?": "1200.50",
    "What are the 3 largest orders?": "1001, 1004, 1006",
    "Which region has the most orders?": "East",
    "Which product sold the most units?": "Hammer",
    "Who are the top 2 customers by revenue?": "Acme Ltd, Cove Marine",
    "Which month had the most orders?": "March 2024",
    "How many orders per region?": "East: 4, West: 3, North: 1",
    "What percentage of orders were shipped?": "62.5%",
    "What share of revenue came from the East?": "49.35%",
    "List all customers in the West": "Borg & Sons, Cove Marine",
    "List the customers who ordered a saw": "Delta Foods, Acme Ltd",
    "When was the most recent order?": "2024-06-30",
    "Did the East or the West have more orders?": "East",
    "What is the difference in revenue between East and West?": "850.25",
}
STAFF = {
    "How many engineers are there?": "2",
    "How many employees work remotely?": "3",
    "How many employees earn over 75k?": "3",
    "How many employees have no manager?": "2",
    "How many people report to Ann Lee?": "2",
    "Who earns the most in London?": "Cy Diaz",
    "Who is the second highest paid?": "Ann Lee",
    "Who was hired first?": "Di Evans",
    "Which department has the highest average salary?": "Engineering",
    "Who earns more than Cy Diaz?": "Ann Lee, Di Evans",
    "Who is in the same department as Bo Chen?": "Ann Lee",
    "Who is listed after Bo Chen?": "Cy Diaz",
    "Does Bo Chen earn more than Flo Gray?": "no",
    "Who works in Sales?": "Ann Lee, Bo Chen",
}
PLANTS = {
    "How many employees are there in France?": "335",
    "How many plants have more than 200 employees?": "2",
    "How many plants opened after 2010?": "3",
    "How many plants were opened before Lyon?": "2",
    "Which plant is the oldest?": "Lille",
    "Which is older, Lyon or Porto?": "Porto",
    "How many employees does the largest plant by area have?": "95",
}
ANSWERS = {"orders.csv": ORDERS, "staff.csv": STAFF, "plants.csv": PLANTS}


@pytest.mark.parametrize(("name", "question"), [(name, each) for name in ANSWERS for each in ANSWERS[name]])
def test_is_computed(put, name, question):
    tried = put(question, name)
    assert tried.result, tried.objection
    assert tried.result.text == ANSWERS[name][question], str(tried.plan)


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("How many orders were placed by new customers?", "“new”"),
        ("How many orders from the East region were returned?", "“returned”"),
        ("How many orders are from the South region?", "“South”"),
        ("How many orders are from the North East region?", "both “North” and “East"),
        ("How many orders may be cancelled?", "“may”"),
        ("How many orders were placed before March?", "which year"),
        ("What is the total of the top 3 orders?", "not take their sum"),
        ("How much is a hammer?", "one thing"),
        ("What is the total order amount after tax?", "“tax”"),
        ("How many orders were paid?", "“paid”"),
        ("How many orders were above average?", "mean of a number of rows"),
        ("How many customers placed more than 2 orders?", "number of “orders”"),
        ("How many customers have never ordered a hammer?", "all the rows of each Customer"),
        ("How many customers ordered both a hammer and a saw?", "all the rows of each Customer"),
        ("Which customers only bought hammers?", "all the rows of each Customer"),
        ("What is the average revenue per month?", "could mean"),
        ("How many orders are over €500?", "Amount is in $"),
        ("How many orders were placed in 2019?", "does not reach"),
        ("What is the total amount of cancelled orders from the North?", "no row"),
    ],
)
def test_a_condition_is_never_dropped(put, question, cause):
    tried = put(question, "orders.csv")
    assert not tried.result
    assert cause in tried.objection


def test_a_word_inside_a_name_is_no_condition(put):
    assert "“new”" in put("How many new employees are there?", "staff.csv").objection


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("How many employees does Lyon have?", "plants.csv"),
        ("How many employees does our wonderful Lyon plant have?", "plants.csv"),
        ("What is the total area of Porto?", "plants.csv"),
        ("How much does Bo Chen earn?", "staff.csv"),
        ("What is the total for order 1004?", "orders.csv"),
        ("What is the best way to reach Bo Chen?", "staff.csv"),
        ("What does Cy Diaz earn before tax?", "staff.csv"),
        ("What is the most that Porto can cover?", "plants.csv"),
        ("What is the number of the order from the North?", "orders.csv"),
    ],
)
def test_a_look_up_stays_one(put, question, name):
    assert put(question, name).is_look_up


@pytest.mark.parametrize(
    "question",
    [
        "Who is the cleverest after Bo Chen?",
        "Who is taller than Bo Chen?",
        "Who is the best apart from clever Bo Chen?",
        "What is the total bonus of Bo Chen and Cy Diaz?",
    ],
)
def test_a_row_that_is_only_where_a_question_starts_makes_no_look_up(put, question):
    assert put(question, "staff.csv").objection


def test_a_phone_number_is_no_count(put):
    contacts = "Name,Phone,Team\nAnn,555-0101,Sales\nBo,555-0102,Sales\n"
    assert put("What is the phone number of Bo?", "contacts.csv", contacts).is_look_up
    assert put("What is the order number of Delta Foods?", "orders.csv").is_look_up


def test_prices_are_added_only_when_that_is_asked(put):
    def asked(question):
        return put(
            question, "vet.csv", "Treatment,Pet,Price\nJab,Dog,58\nJab,Cat,52\nChip,Dog,22\nTrim,Cat,9\n"
        )

    assert asked("How much is a cat jab?").is_look_up
    assert "several rows fit" in asked("How much is the jab?").objection
    assert asked("How much are the chip and the trim?").result.text == "31"


def test_a_line_of_a_financial_statement_is_a_look_up(put):
    statement = "Item,2024,2023\nFuel,50,40\nWages,70,65\nTotal costs,120,105\n"
    assert put("How much did Orrin spend on fuel in 2023?", "costs.csv", statement).is_look_up
    assert put("What were Orrin's total costs in 2024?", "costs.csv", statement).is_look_up


def test_two_readings_must_agree(put):
    question, games = (
        "Which venue had the highest attendance?",
        "Venue,Attendance\nPark,50\nPark,60\nDome,{}\n",
    )
    assert put(question, "games.csv", games.format(200)).result.text == "Dome"
    assert "those differ" in put(question, "games.csv", games.format(90)).objection


def test_months_come_in_order_of_time(put):
    sales = "Date,Amount\n2024-03-02,5\n2023-12-30,1\n2024-03-15,2\n"
    assert (
        put("What is the total per month?", "sales.csv", sales).result.text
        == "December 2023: 1, March 2024: 7"
    )


def test_all_that_tie_are_named(put):
    assert (
        put("Who has the most points?", "a.csv", "Name,Points\nAnn,9\nBo,4\nCy,9\n").result.text == "Ann, Cy"
    )


def test_an_order_on_several_rows_is_one_order(put):
    lines = "Order ID,Product,Region\nA1,Saw,East\nA1,Nails,East\nA2,Saw,East\n"
    assert put("How many orders are from the East?", "lines.csv", lines).result.text == "2"
