"""Questions that take two passages."""

import pytest
from scripted_llm import ScriptedLLM

from comboqa import ComboQA, Passage, Question
from comboqa.merge.agreement import AgreementScorer
from comboqa.records import Reading
from comboqa.retrieve.chains import chain, links

FILES = {
    "novel.md": "# Blue Harbour\n\nBlue Harbour is a novel about a lighthouse, written by Amadou Keita.",
    "keita.md": "# Amadou Keita\n\nAmadou Keita was born in Segou in 1961 and studied law in Dakar.",
    "mori.md": "# Yuki Mori\n\nYuki Mori is a translator. She was born in Sendai in 1975.",
    "lund.md": "# Karin Lund\n\nKarin Lund is an author of travel books who was born in Tromso.",
    "dam.md": "# Orla Dam\n\nThe Orla Dam was built by Stenvik Works and finished in 1962.",
    "firms.csv": "Firm,Director,Staff\nHalvor Steel,Ines Prado,40\nStenvik Works,Otto Brandt,75\n",
}
BRIDGE = "Where was the author of the novel Blue Harbour born?"


@pytest.fixture
def library(sharing_models, tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    qa = sharing_models(tmp_path / ".index")
    qa.index(tmp_path)
    return qa


@pytest.mark.parametrize(
    ("question", "answer", "files", "bridge"),
    [
        (BRIDGE, "Segou", ["novel.md", "keita.md"], "Amadou Keita"),
        (
            "Who is the director of the firm that built the Orla Dam?",
            "Otto Brandt",
            ["dam.md", "firms.csv"],
            "Stenvik Works",
        ),
    ],
)
def test_a_second_hop_is_taken_and_both_are_cited(library, question, answer, files, bridge):
    found = library.ask(question, generate="never")
    assert found.answer == answer
    assert [(each.hop, each.source.rpartition("/")[2]) for each in found.citations] == list(
        enumerate(files, 1)
    )
    assert bridge in found.citations[0].quote and answer in found.citations[1].quote


def test_a_comparison_reads_both_sides_together(library):
    found = library.ask("Who was born first, Yuki Mori or Amadou Keita?", generate="never", explain=True)
    chains = [{hop.title for hop in each.hops} for each in found.explanation.retrieved]
    assert any(all(any(name in title for title in titles) for name in ("Mori", "Keita")) for titles in chains)


@pytest.mark.parametrize(("question", "hops"), [("When was the Orla Dam finished?", None), (BRIDGE, 1)])
def test_no_hop_is_taken_when_one_passage_settles_it_or_none_is_wanted(library, question, hops):
    found = library.ask(question, generate="never", hops=hops, explain=True)
    assert not any(passage.hops for passage in found.explanation.retrieved)


def test_a_second_hop_never_leads_to_what_a_file_no_longer_says(library, tmp_path):
    (tmp_path / "keita.md").unlink()
    assert library.ask(BRIDGE, generate="never", passages=1).best_guess != "Segou"


def test_the_paper_pairs_generated_chains_with_retrieved_ones(qa, tmp_path, monkeypatch):
    monkeypatch.setattr("comboqa.generate.cache.cache_folder", lambda: tmp_path)
    given = tuple(
        Passage(text.partition("\n\n")[2], text.split("\n")[0][2:]) for text in list(FILES.values())[:4]
    )
    written = "Document 1: Blue Harbour is by Amadou Keita. Document 2: Amadou Keita was born in Segou."
    with ScriptedLLM(lambda request: written) as server:
        served = ComboQA(tmp_path, llm="scripted", llm_url=server.url)
        monkeypatch.setattr(qa.stages, "chain_generator", served.stages.chain_generator)
        found = qa.ask(Question(BRIDGE, given), method="combo", hops=2, passages=2, samples=1, explain=True)
    assert "Document 1:" in server.sent
    assert [len(each.hops) for each in found.explanation.retrieved] == [2, 2]
    assert (found.best_guess, found.explanation.pairs[0].relation) == ("Segou", "compatible")


def test_a_text_that_takes_the_same_steps_is_more_consistent():
    both = chain(Passage("It is by Amadou Keita.", "Blue Harbour"), Passage("Born in Segou.", "Amadou Keita"))
    scorer = AgreementScorer(lambda views: [Reading("Segou", 1.0)] * len(views))
    texts = ["Amadou Keita, who wrote Blue Harbour, is from Segou.", "Ali Sow wrote Blue Harbour in Segou."]
    same, astray = scorer.consistency(BRIDGE, [(text, both) for text in texts])
    assert same > astray > 0.5


def test_two_years_of_one_report_make_no_chain():
    reports = [
        Passage("Pascoe Rowe audited us. The prize went to Niamh Costello.", "Annual report 2024"),
        Passage("Pascoe Rowe audited us. Sales rose.", "Annual report 2023"),
    ]
    found = list(links("Who won the prize in 2023?", reports, lambda query, k: []))
    assert found and not any(link.holds for link in found)


@pytest.mark.parametrize(
    ("question", "subject", "holds"),
    [
        ("Where was Blue Harbour printed?", "Leaflets", False),
        ("Where were Blue Harbour's notes printed?", "Leaflets", True),
        ("Where were the Blue Harbour notes printed?", "Amadou Keita", True),
    ],
)
def test_one_more_word_makes_a_chain_only_where_there_are_two_steps(question, subject, holds):
    found = [
        Passage("Blue Harbour is a novel with notes by Amadou Keita.", "Blue Harbour"),
        Passage("Leaflets were printed in Dakar, with the help of Amadou Keita.", subject),
    ]
    assert any(link.holds for link in links(question, found, lambda query, k: [])) is holds
