"""Installs the stub model in every Python process that has this directory on PYTHONPATH."""

import operator

from stub_model import install_stub_model

install_stub_model(setattr, operator.setitem)
