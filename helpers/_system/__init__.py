"""Child processes, files, text tables and finding the course. Nothing here knows of Redis."""

from typing import TYPE_CHECKING

from helpers._system.lazy import lazy_names

if TYPE_CHECKING:
    from helpers._system.child import Child, ChildEnded
    from helpers._system.course import (
        EDITION_COPY,
        EDITION_FILE,
        MANIFEST,
        checkout,
        course_root,
        enclosing_work_folder,
        exercises,
        followed_edition,
        lessons,
        matching,
        number_of,
        originals,
        predictions_file,
        work_folder,
    )
    from helpers._system.files import escape_unprintable_output, write_atomically
    from helpers._system.forking import ForkServer
    from helpers._system.ipython import WithoutTraceback, running_notebook, running_shell
    from helpers._system.lazy import hidden_unless_loaded
    from helpers._system.processes import OWN_PROCESS_GROUP, STARTUP_SECONDS, has_ended, kill_tree
    from helpers._system.tables import (
        QUOTING,
        EncodingError,
        TextFile,
        TextTable,
        decode,
        find_delimiter,
        read_bytes,
        read_table,
        read_text,
        split_rows,
    )
    from helpers._system.timeline import Step, timeline_html, timeline_text

__getattr__, __dir__ = lazy_names(__name__)
