from shop.money import format_cents


def invoice_line(name, cents):
    return f"{name}: {format_cents(cents)}"
