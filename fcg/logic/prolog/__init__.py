"""SWI-Prolog, through janus. Nothing starts it until it is asked for."""

from fcg.logic.prolog.runtime import PrologError, Service, start
from fcg.logic.prolog.seam import backend

__all__ = ["PrologError", "Service", "backend", "start"]
