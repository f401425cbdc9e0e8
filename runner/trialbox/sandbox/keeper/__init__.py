"""The first process of every sandbox.

It runs on the sandbox's Python, with the standard library only, and starts twice a trial. So it imports the C halves
of `signal`, `socket` and `hashlib`, which saves more time than the rest of its start takes.
"""
