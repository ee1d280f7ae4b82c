"""The five kinds of traffic in the `apps` sample, one to a module."""
