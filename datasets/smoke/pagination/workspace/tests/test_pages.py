from pages import page


def test_first_page():
    assert page([1, 2, 3], 1, 2) == [1, 2]
