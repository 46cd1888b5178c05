import subprocess
import sys

# In a process of its own, since the tests' application is Qt's plain one.
SENT_BY_THE_FINDER = """
from PySide6.QtGui import QFileOpenEvent
from melograft.ui.application import Application

def send(*names):
    for name in names:
        app.postEvent(app, QFileOpenEvent(name))

app = Application()
send("first.melograft")
print(*app.files_at_launch())
app.files_sent.connect(lambda paths: (print(*paths), app.quit()))
send("a.mid", "b.mid")
app.exec()
"""


def test_files_from_the_finder_arrive_at_launch_and_later():
    printed = subprocess.check_output([sys.executable, "-c", SENT_BY_THE_FINDER], text=True, timeout=120)
    assert printed.splitlines() == ["first.melograft", "a.mid b.mid"]
