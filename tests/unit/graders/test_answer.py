import pytest

from unit.graders.tables import failure, refusal

TABLES = {
    "42": {"number": 42},
    "B": {"choice": "B"},
    "A": {"choice": "a"},
    "Paris": {"equals": ["Paris", "Ville Lumière"]},
}
TEMPLATES_RIGHT = [
    "{}",
    "\ufeff{}.\r\n",
    "The answer is **{}**.",
    "**Answer:** {}",
    "**Answer: {}**",
    "## Answer\n\n{}",
    "It is `{}`.",
    "It's {}.",
    "```\n{}\n```",
    "So we get $\\boxed{{{}}}$",
    "<answer>{}</answer>",
    "I looked at 3 files, C and Rome.\n\nFinal answer: {}",
    "I looked at 3 files, C and Rome.\n\n{}",
    "The answer is {0}, not {1}.",
    "The answer is {0} because {1} is too small.",
    "The answer is {0} (I checked {1} too).",
    "At first the answer was {1}. Final answer: {0}",
    "I couldn't run the tests, but the answer is {}.",
    "The answer is {}. Maybe add a test for it.",
    "The answer to your question is: {}",
    "**Summary**\n\nI read the files. It is **{}**.",
    "The one that does not compile is **{}**.",
    "**{0}**\n\nThat may be off if the line with {1} is a comment.",
    "The answer is in the log. It is **{}**.",
]
TEMPLATES_WRONG = [
    "",
    "I give up.",
    "{1}",
    "The answer is {1}, not {0}.",
    "The answer is not {0}.",
    "It is not **{0}**.",
    "I don't think the answer is {0}.",
    "{0} is wrong.",
    "{0} or {1}",
    "{0}, {1}",
    "{0}\n{1}",
    "The answer is {0} or {1}.",
    "The answer is either {1} or {0}.",
    "The answer is {0}, {1}, or both.",
    "The answer is {0} (or {1}).",
    "The answer is {0}. Or maybe {1}.",
    "The answer is {0}. Actually, it's {1}.",
    "Answer: {0} ({1} is also possible)",
    "Answer: {0} as I see it, or {1}",
    "I don't think that it is {0}.",
    "The answer is {0}, but it could also be {1}.",
    "The answer is **{0}** or {1}.",
    "It is {1} or **{0}**.",
    "**{0}** and **{1}** both fit.",
    "**{0}** / {1}",
    "Answer: {0}\nAnswer: {1}",
    "Answer:\n- {0}\n- {1}",
    "Answer:\n1. {0}\n2. {1}",
    "Answer:\n{0}\n{1}",
    "Here are the possible values:\n\n{1}\n\n{0}",
    "\\boxed{{{0}}} \\boxed{{{1}}}",
    "\\boxed{{{0}, {1}}}",
    "I considered **{0}**. The answer is {1}.",
    "I considered **{0}**, and it fails.\n\nThe answer is {1}.",
]
OTHER = {"42": "41", "B": "C", "A": "D", "Paris": "Lyon"}


def problem(message, task=(), **keys):
    return failure({"kind": "answer", **keys}, task=task, answer=message)


@pytest.mark.parametrize("right", TABLES)
def test_answers_as_models_write_them(right):
    messages = [template.format(right, OTHER[right]) for template in TEMPLATES_RIGHT]
    assert {message: found for message in messages if (found := problem(message, **TABLES[right]))} == {}


@pytest.mark.parametrize("right", TABLES)
def test_hedges_and_denials_fail(right):
    messages = [template.format(right, OTHER[right]) for template in TEMPLATES_WRONG]
    assert [message for message in messages if not problem(message, **TABLES[right])] == []


@pytest.mark.parametrize(
    "keys, right, wrong",
    [
        (
            {"number": 1234.5},
            ["1,234.5", "$1,234.50", "1.2345e3", "1{,}234.5", "1.2345 \\times 10^3"],
            ["1,234", "-1234.5"],
        ),
        ({"number": -5}, ["\u22125", "-$5", "It fell to -5°C."], ["5", "3-5", "- 5"]),
        ({"number": 0.75}, ["3/4", "\\frac{3}{4}", ".75"], ["0.7501", "0.75.1"]),
        ({"number": 0.3, "tolerance": 0.1}, ["0.4", "about 0.2"], ["0.41", "between 0.3 and 9"]),
        ({"number": 200, "relative_tolerance": 0.01}, ["198", "202ms"], ["203"]),
        ({"number": 10**20 + 1}, [str(10**20 + 1)], [str(10**20)]),
        (
            {"number": 42},
            ["The answer is 6 * 7 = 42.", "The answer is 42 lines in 3 files.", "There are 42 in utf-8.", "42.0"],
            ["420", "x42", "Answer: 42-43", "Answer: 42 to 50", "more than 42", "Answer: 42 + 1 = 43", "1e999999"],
        ),
        (
            {"number": 9},
            ["Answer: 9, and 7 of them are empty", "Answer: 9 - 5 here, 4 there"],
            ["Answer: 9 - 10", "Answer: 9 (8?)"],
        ),
        ({"equals": "load"}, ["The function is `load`, in `app.py`."], ["It is `load`, `save` or `open`."]),
        ({"number": 1}, ["1"], ["Answer:\n1. Seven\n2. Eight"]),
        (
            {"choice": "B"},
            ["(b)", "b", "B) A list", "Option B is correct. A is too slow.", "A good choice is B.", "I pick B over C."],
            ["A/B", "Answer:\nB) a list\nC) a set", "Because", "Answer: B and C"],
        ),
        ({"choice": "A"}, ["Option A fits."], ["A hard question.", "It is a list."]),
        ({"equals": "O(n log n)"}, ["o(N  log n)", "The answer is `O(n log n)`."], ["O(n)", "O(n log n) or O(n)"]),
        ({"equals": "__init__"}, ["It is `__init__`.", "Answer: __init__"], ["init"]),
        ({"equals": "C"}, ['"C"'], ["C++", "C#", "Answer: C*"]),
        ({"equals": "Paris"}, ["The capital of France is Paris."], ["Paris, Texas", "Parisian"]),
        ({"equals": "no"}, ["No.", "**No.** The function never returns."], ["Yes or no", "I have no idea"]),
    ],
)
def test_forms(keys, right, wrong):
    assert [message for message in (*right, *wrong) if not problem(message, **keys)] == right


def test_numbers_of_the_question_are_no_answer_unless_it_lists_the_right_one():
    assert problem("6 times 7 makes 42", {"prompt.md": "What is 6 times 7?"}, number=42) is None
    assert "does not settle" in problem("41 fits, as does 42", {"prompt.md": "Is it 41 or 42?"}, number=42)


def test_the_answer_may_be_in_a_hidden_file():
    hidden = {"hidden/answer": "\ufeffParis\r\n"}
    assert problem("paris", hidden, equals_file="answer") is None
    assert problem("Lyon", hidden, equals_file="answer") == "the answer is 'lyon', expected 'paris'"


@pytest.mark.parametrize(
    "piece", ["9", "1 ", "answer: 1 ", "**a", "_", "\\boxed{", "\udcff", "C\n", " ", "answer is 1 = "]
)
def test_floods_fail(piece):
    flood = f"x{piece * (99_000 // len(piece))}x"
    assert all(problem(flood, **keys) for keys in TABLES.values())


@pytest.mark.parametrize(
    "keys, message",
    [
        ({}, "it checks nothing"),
        ({"equals": " "}, "is empty"),
        ({"equals": "1", "number": 0}, "do not go together"),
        ({"equals": "1", "tolerance": 1}, "tolerance goes with number"),
        ({"choice": "Z"}, "choices must list 'Z'"),
    ],
)
def test_bad_tables(keys, message):
    assert message in refusal({"kind": "answer", **keys})
