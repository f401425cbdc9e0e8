def invoice_line(name, cents):
    return f"{name}: ${cents // 100}.{cents % 100:02d}"
