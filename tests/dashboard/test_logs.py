import subprocess
import sys

# In a process of its own, as the hooks are the whole process's.
FAILURES = """
import logging, threading, warnings
from raterboard.dashboard.hosting.logs import keep_data_out_of_logs
keep_data_out_of_logs()
examinee = "E" + "00417"

def look_up():
    try:
        {}[examinee]
    except KeyError as error:
        raise ValueError(examinee) from error

try:
    look_up()
except ValueError as error:
    logging.getLogger("streamlit.error_util").error("Uncaught", exc_info=error)
    logging.getLogger("uvicorn.error").error("Failed: %s", error)
logging.getLogger("any.library").warning(f"Cannot convert {examinee}")
warnings.warn(examinee)
threading.Thread(target=look_up).start()
"""


def test_the_log_says_where_an_error_arose_but_not_what_it_said():
    done = subprocess.run([sys.executable, "-c", FAILURES], capture_output=True, text=True)
    log = done.stdout + done.stderr
    assert "00417" not in log
    assert (log.count("in look_up"), log.count("KeyError"), log.count("ValueError")) == (4, 2, 2)
    assert all(place in log for place in ("any.library", "UserWarning", "Failed: "))
