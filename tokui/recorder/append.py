"""Append whole lines to a file, as a process of its own.

A kill can stop a long write in the middle. This process outlives the recorder, and drops a line
that it got only a part of. It answers each line with 0, or with the number of the error.
"""

import contextlib
import os
import sys

if __name__ == "__main__":
    size = 0
    for line in sys.stdin.buffer:
        if not line.endswith(b"\n"):
            break
        done = failure = 0
        try:
            while done < len(line):
                done += os.write(1, line[done:])
            size += done
        except OSError as error:
            failure = error.errno or 1
            with contextlib.suppress(OSError):
                os.ftruncate(1, size)
        os.write(2, b"%d\n" % failure)
