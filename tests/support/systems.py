"""The tests that rest on one kind of system's own tools. Elsewhere they skip, or are not collected."""

import os
import sys

LINUX = (
    "evidence/test_temporary_files.py",
    "gateway/",
    "reading/test_formats.py::test_a_table_past_the_real_limit",
    "service/datasets/test_uploads.py::test_the_server_takes_a_file_larger_than_its_memory",
    "service/jobs/test_faults.py",
    "service/test_install.py::test_serve_makes_pages",
    "systems/test_launcher.py::test_it_takes_the_small_torch",
    "systems/test_other_systems.py",
)
POSIX = (
    "evidence/test_outputs.py::test_a_link_counts_as_its_file",
    "frontend/test_colleagues.py::test_a_review_that_outlasts_the_click",
    "report/test_pasted_commands.py::test_in_a_posix_shell",
    "report/test_report_command.py::test_the_printed_",
    "service/test_data_folder.py",
    "service/test_install.py",
    "service/test_serve.py::test_make_run",
)
NOT_HERE = (*LINUX * (sys.platform != "linux"), *POSIX * (os.name != "posix"))
