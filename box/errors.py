"""Why no box can be made, and what to do about it."""

_ADVICE = """\
An audit runs the program in a box, so that it cannot change your files or reach the network. That takes Linux 5.11
or later, bubblewrap 0.7 or later, and user namespaces.
  Debian       sudo apt-get install bubblewrap
  Ubuntu       the same, and from 24.04 on: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
  a container  install bubblewrap in it, and start it with --security-opt seccomp=unconfined
               --security-opt apparmor=unconfined --security-opt systempaths=unconfined
  macOS        run the audit in a Linux container or virtual machine
--no-sandbox runs the program dozens of times with no box, on your real files and network."""


class NoBox(Exception):
    def __init__(self, cause: str) -> None:
        super().__init__(f"no box can be made here: {cause.rstrip('.')}.\n{_ADVICE}")
