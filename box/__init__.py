"""A sealed place for one run of a program, on bubblewrap. It knows nothing of providers or verdicts.

    the harness ─▶ bwrap ─▶ prepare.py ─▶ bwrap ─▶ agent.py ─▶ the program
                   a network and a layer  drops all power       starts it, and watches its memory

`prepare.py` and `agent.py` run as scripts, on the standard library alone, and talk to `box.py` over one socket.
"""
