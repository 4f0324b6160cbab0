"""The hub as clients start it: in the background, leaving quietly if another has the folder."""

import os
import sys

from hub.errors import HubError
from hub.home import paths
from hub.server import daemon
from hub.server.options import Options

if sys.platform == "win32":
    # An inherited handle does not append there, so stray output would land on top of the log's lines.
    how = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_BINARY
    log = os.open(os.path.join(paths.data_folder(), "hub.log"), how)
    os.dup2(log, 1)
    os.dup2(log, 2)
try:
    daemon.run(paths.data_folder(), Options())
except daemon.AlreadyRunning:
    pass
except HubError as error:
    print(error, file=sys.stderr, flush=True)
    os._exit(1)
# A stalled download must not keep the process alive.
os._exit(0)
