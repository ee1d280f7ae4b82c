"""The five kinds of traffic in `apps` and `later`, one to a module."""
