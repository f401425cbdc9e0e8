from shop.invoice import invoice_line
from shop.receipt import receipt_total


def test_format():
    from shop.money import format_cents

    assert [format_cents(cents) for cents in (1205, 0, -50, -1999)] == ["$12.05", "$0.00", "-$0.50", "-$19.99"]


def test_invoice():
    assert invoice_line("refund", -50) == "refund: -$0.50"


def test_receipt():
    assert receipt_total([100, -351]) == "Total -$2.51"
