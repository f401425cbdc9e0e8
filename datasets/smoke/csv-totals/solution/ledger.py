import csv


def totals(path):
    """The sum of the `cents` column for each `payee`."""
    sums = {}
    with open(path, encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            sums[row["payee"]] = sums.get(row["payee"], 0) + int(row["cents"])
    return sums
