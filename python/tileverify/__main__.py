import os
import sys

from tileverify import program

os.execv(program(), ["tileverify", *sys.argv[1:]])
