def page_count(items, per_page):
    """How many pages it takes to show this many items."""
    return items // per_page


def page(items, number, per_page):
    """The items on a page. The first page is number 1."""
    start = number * per_page
    return items[start : start + per_page]
