"""The MCP server, through the SDK's client, which checks each result against the tool's output schema."""

import asyncio
import json
import os
import re
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters
from server.staged import ANSWERS, OVERRULED, Staged

from comboqa.options import Options
from comboqa.server.service import Service
from comboqa.server.tools import create_server

PAGE = Path(__file__).parents[2] / "docs/mcp.md"
LYON = "When did the Lyon plant open?"


def session(server, *calls):
    """The server's tools, and the result of each (tool, arguments)."""

    async def talk():
        async with Client(server) as client:
            return (await client.list_tools()).tools, [await client.call_tool(*call) for call in calls]

    return asyncio.run(talk())


def test_the_configuration_in_the_docs_gives_both_tools_over_stdio(qa, examples):
    entry = json.loads(re.search(r"```json\n(.*?)```", PAGE.read_text(), re.DOTALL)[1])["mcpServers"][
        "comboqa"
    ]
    paths = {"/path/to/documents": str(examples), "/path/to/index": qa.status().location}
    server = StdioServerParameters(
        command=str(Path(sys.executable).with_name(entry["command"])),
        args=[*(paths.get(word, word) for word in entry["args"]), "--generate", "never"],
        env=dict(os.environ),
    )
    tools, (asked, searched) = session(
        server, ("ask", {"question": LYON}), ("search", {"query": "Porto", "k": 1, "kinds": ["table"]})
    )
    assert [tool.name for tool in tools] == ["ask", "search"]
    assert all(tool.output_schema and tool.annotations.read_only_hint for tool in tools)
    record = asked.structured_content
    assert (record["answer"], record["citations"][0]["source"]) == ("2019", str(examples / "history.txt"))
    assert json.loads(asked.content[0].text) == record
    (passage,) = searched.structured_content["passages"]
    assert "Beatriz Antunes" in passage["text"]


def test_every_shape_of_answer_arrives_whole(qa):
    service = Staged(qa)
    _, results = session(create_server(service), *(("ask", {"question": each.question}) for each in ANSWERS))
    for answer, result in zip(ANSWERS, results, strict=True):
        expected = {name: value for name, value in answer.to_json().items() if name != "explanation"}
        assert result.structured_content == expected


def test_an_assistant_can_filter_and_insist_on_a_cross_check(qa):
    service = Staged(qa)
    arguments = {"question": OVERRULED.question, "within": ["docs"], "kinds": ["text"], "cross_check": True}
    session(create_server(service), ("ask", arguments))
    assert service.asked == [(OVERRULED.question, ("docs",), {"kinds": ("text",), "generate": "always"})]


def test_mistakes_are_tool_errors_that_say_what_to_do(qa):
    Path("secret.txt").write_text("The Lyon plant opened in 1999.")
    mistakes = {
        "No indexed file": ("ask", {"question": LYON, "within": ["secret.txt"]}),
        "empty": ("search", {"query": " "}),
        "1000": ("search", {"query": "plant", "k": 5_000}),
    }
    _, results = session(create_server(Service(qa, Options())), *mistakes.values())
    for named, result in zip(mistakes, results, strict=True):
        assert result.is_error
        assert named in result.content[0].text


def test_a_missing_folder_is_told_to_the_client(sharing_models):
    service = Service(sharing_models("index"), Options(), [Path("nowhere")])
    _, (result,) = session(create_server(service), ("search", {"query": "plant"}))
    assert result.is_error
    assert "nowhere" in result.content[0].text
