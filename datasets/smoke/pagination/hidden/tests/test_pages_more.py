import pytest
from pages import page, page_count


@pytest.mark.parametrize("items, pages", [(0, 0), (1, 1), (10, 1), (11, 2)])
def test_count(items, pages):
    assert page_count(items, 10) == pages


def test_last_page():
    assert page(list("abcde"), 3, 2) == ["e"]


def test_past_the_end():
    assert page(list("abcde"), 4, 2) == []
