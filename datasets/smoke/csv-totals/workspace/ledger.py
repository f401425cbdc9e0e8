def totals(path):
    """The sum of the `cents` column for each `payee`."""
    sums = {}
    with open(path, encoding="utf-8") as file:
        header = file.readline().strip().split(",")
        for line in file:
            row = dict(zip(header, line.strip().split(",")))
            sums[row["payee"]] = sums.get(row["payee"], 0) + int(row["cents"])
    return sums
