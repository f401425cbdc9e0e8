import argparse
import sys
from collections import Counter


def main():
    parser = argparse.ArgumentParser(description="Count the words on standard input.")
    parser.add_argument("--top", type=int)
    top = parser.parse_args().top
    counts = Counter(sys.stdin.read().lower().split())
    rows = sorted(counts.items())
    if top is not None:
        rows = sorted(rows, key=lambda row: -row[1])[:top]
    for word, count in rows:
        print(word, count)


if __name__ == "__main__":
    main()
