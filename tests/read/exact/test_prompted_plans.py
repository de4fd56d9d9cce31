"""A language model, named as the reader, fills in the plan that the grammar could not."""

import json

import pytest
from scripted_llm import ScriptedLLM, error

from comboqa.generate.load import load_model
from comboqa.read.exact import TableCalculator
from comboqa.records import Scope

UNPARSED = "How many orders from the East region fell through?"


def where(column, *values, test="is"):
    return {"column": column, "test": test, "values": values}


def ask(store, reply, question=UNPARSED):
    with ScriptedLLM(lambda request: json.dumps(reply) if isinstance(reply, dict) else reply) as server:
        return TableCalculator(store, load_model(None, server.url)).answer(question, [], Scope()), server


def test_the_plan_runs_on_the_whole_table(office):
    plan = {"filters": [where("Region", "East"), where("status", "cancelled")], "function": "count"}
    answer, server = ask(office, f"```json\n{json.dumps(plan)}\n```")
    assert answer.answer == "1"
    assert "Status is “Cancelled”" in answer.citations[0].quote
    assert "language model" in answer.notes[0]
    assert '"Pending"' in server.requests[0].prompt
    assert "Ann Lee" not in server.sent


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ({"filters": [where("Date", "2024-03", test=">")], "function": "sum", "column": "Amount"}, "700"),
        ({"filters": [where("Amount", 600, test=">=")], "show": "Order ID"}, "1001, 1004, 1006"),
        ({"filters": [where("Status", "Shipped", test="is not")], "function": "count"}, "3"),
        ({"column": "Quantity", "order": "highest", "show": "Customer"}, "Cove Marine"),
        ({"function": "count", "show": "Region", "order": "highest", "places": 2}, "East, West"),
    ],
)
def test_each_kind_of_plan(office, plan, expected):
    assert ask(office, plan)[0].answer == expected


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"function": "count", "unaccounted": ["fell through"]}, "matches “fell through”"),
        ({"function": "count", "filters": [where("Outcome", "Failed")]}, "“Outcome”"),
        ({"function": "count", "filters": [where("Status", "Failed")]}, "no cell under Status is “Failed”"),
        ({"function": "sum", "column": "Status"}, "does not hold numbers"),
        ({"function": "sum"}, "does not say what to compute"),
        ({"function": "count", "sql": "SELECT count(*) FROM orders"}, "matches “fell”"),
        ("There are 12.", "matches “fell”"),
        (error(400, "too long"), "matches “fell”"),
    ],
)
def test_anything_but_a_sound_plan_is_an_abstention(office, reply, cause):
    answer, _ = ask(office, reply)
    assert answer.answer is None
    assert cause in answer.notes[0]


def test_the_model_is_not_asked_what_the_grammar_can_answer(office):
    answer, server = ask(office, {}, "How many orders are from the East region?")
    assert (answer.answer, server.requests) == ("4", [])
