"""ready.py URL: ends when the address answers. Like ARC-Bench it uses urllib, for which a 404 is no answer."""

import sys
import time
from urllib.error import HTTPError
from urllib.request import urlopen

while True:
    try:
        urlopen(sys.argv[1], timeout=2).close()
        break
    except HTTPError as error:
        print(error.code, flush=True)
        time.sleep(1)
    except Exception:
        time.sleep(0.05)
