import sys

from zayan_core.cli import main

sys.exit(main())
