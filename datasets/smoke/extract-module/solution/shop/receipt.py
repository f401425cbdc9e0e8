from shop.money import format_cents


def receipt_total(amounts):
    return f"Total {format_cents(sum(amounts))}"
