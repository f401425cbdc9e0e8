import argparse
import sys
from collections import Counter


def main():
    parser = argparse.ArgumentParser(description="Count the words on standard input.")
    parser.parse_args()
    counts = Counter(sys.stdin.read().lower().split())
    for word, count in sorted(counts.items()):
        print(word, count)


if __name__ == "__main__":
    main()
