"""The hub as clients start it: in the background, leaving quietly if another has the folder."""

import os
import sys

from hub.errors import HubError
from hub.home import paths
from hub.server import daemon
from hub.server.options import Options

try:
    daemon.run(paths.data_folder(), Options())
except daemon.AlreadyRunning:
    pass
except HubError as error:
    print(error, file=sys.stderr, flush=True)
    os._exit(1)
# A stalled download must not keep the process alive.
os._exit(0)
