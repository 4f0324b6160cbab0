"""What operations return, as JSON. These field names are a promise.

The shapes are loaded when one is first used. Thin clients name them only in annotations, and so load none.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub.replies.access import *
    from hub.replies.admin import *
    from hub.replies.documents import *
    from hub.replies.knowledge import *
    from hub.replies.memories import *
    from hub.replies.oversight import *
    from hub.replies.past import *
    from hub.replies.sessions import *
    from hub.replies.sync import *
    from hub.replies.usage import *
else:

    def __getattr__(name):
        import importlib
        import pkgutil

        for group in pkgutil.iter_modules(__path__, f"{__name__}.") if name[0].isupper() else ():
            shapes = vars(importlib.import_module(group.name))
            globals().update({one: shape for one, shape in shapes.items() if one[0].isupper()})
        if name not in globals():
            raise AttributeError(f"No reply is called {name}.")
        return globals()[name]
