import pytest

STAFF = """Name,Role,Manager,Salary
Ingrid Solberg,Director,,99000
Tomas Berg,Plant lead,Ingrid Solberg,81000
Anna Lund,Engineer,Tomas Berg,62000
Lars Moen,Fitter,Anna Lund,43000
"""


@pytest.fixture
def ask(sharing_models, tmp_path):
    (tmp_path / "staff.csv").write_text(STAFF)
    qa = sharing_models(tmp_path / ".index")
    qa.index(tmp_path)
    return lambda question: qa.ask(question, generate="never").answer


def test_a_row_is_read_the_right_way_round_or_not_at_all(ask):
    acceptable = {
        "Who is Anna Lund's manager?": ["Tomas Berg"],
        "What is the salary of Anna Lund?": ["62000"],
        "What is the salary of Anna Lund's manager?": ["81000", None],
        "Who is the manager of Anna Lund's manager?": ["Ingrid Solberg", None],
        "Who does Tomas Berg manage?": ["Anna Lund", None],
        "Whose manager is Anna Lund?": ["Lars Moen", None],
        "Is Lars Moen the manager of Anna Lund?": ["No", None],
        "Who is the manager of Ingrid Solberg?": [None],
        "Who is Ingrid Solberg's manager?": [None],
    }
    given = {question: ask(question) for question in acceptable}
    assert {
        question: answer for question, answer in given.items() if answer not in acceptable[question]
    } == {}
