def receipt_total(amounts):
    cents = sum(amounts)
    return f"Total ${cents // 100}.{cents % 100:02d}"
