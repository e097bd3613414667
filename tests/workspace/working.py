"""Working on a sitting as one person, with no page."""

from raterboard.api import Report
from raterboard.core.work import silently
from raterboard.intake.files import File
from raterboard.storage.store.opening import open_store
from raterboard.storage.store.people import ACCOUNT, SIGNED_IN, Person
from raterboard.workspace import edits
from raterboard.workspace.uploads import Upload
from raterboard.workspace.workspace import Workspace

OWNER = Person(ACCOUNT, "The clerk")
CLERK, CHAIR, OUTSIDER = (
    Person(f"{SIGNED_IN}{name}@example.org", f"The {name}")
    for name in ("clerk", "chair", "outsider")
)


class Worker:
    def __init__(self, store=None, person=OWNER, sitting=None):
        self.store, self.person = store or open_store(None), person
        self.workspace = (
            Workspace(self.store, self.store.load(sitting))
            if sitting
            else Workspace.blank(self.store, person)
        )

    def joined_by(self, person):
        other = Worker(self.store, person)
        other.workspace = self.workspace
        return other

    def after_restart(self):
        store = open_store(self.store.folder) if self.store.folder else self.store
        return Worker(store, self.person, self.id)

    @property
    def id(self):
        return self.workspace.kept.id

    @property
    def view(self):
        self.workspace.refresh(silently)
        return self.workspace.view()

    @property
    def work(self):
        return self.view.kept.work

    @property
    def analysis(self):
        assert not self.view.results.problems
        return self.view.results.analysis

    @property
    def report(self):
        return Report(self.analysis)

    @property
    def question(self):
        return self.view.question_for(self.person)

    @property
    def names(self):
        return [file.name for file in self.work.files]

    @property
    def history(self):
        return [event.text for event in self.view.kept.history]

    def upload(self, joining=False, **files):
        """Keyword names are file names, with _ for the dot."""
        given = tuple(
            File(name.replace("_", "."), data if isinstance(data, bytes) else data.encode())
            for name, data in files.items()
        )
        self.workspace.add(Upload(given, self.person, joining))
        self.workspace.refresh(silently)
        return self

    def answer(self, answer):
        self.workspace.answer(self.question, answer, self.person)
        return self

    def do(self, edit, *arguments):
        self.workspace.apply(edit(self.work, *arguments), self.person)
        return self

    def amend(self, **settings):
        return self.do(edits.amend, settings)
