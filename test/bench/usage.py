"""usage.py REQUEST COMMAND...: runs the command on the request, and prints its times and peak kilobytes."""

import json
import os
import subprocess
import sys
import time

began = time.monotonic()
with open(sys.argv[1]) as request:
    child = subprocess.Popen(sys.argv[2:], stdin=request, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
start = child.stdout.read(500)
while child.stdout.read(1 << 20):
    pass
_, status, usage = os.wait4(child.pid, 0)
wall = time.monotonic() - began
# Exit code 1 stands for findings.
if os.waitstatus_to_exitcode(status) not in (0, 1) or (status and not start) or start.startswith(b'{"error"'):
    sys.exit(f"{sys.argv[2:]} failed: {start}")
print(json.dumps({"seconds": usage.ru_utime + usage.ru_stime, "wallSeconds": wall, "kilobytes": usage.ru_maxrss}))
