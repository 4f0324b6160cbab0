"""The MCP prompts: scripts that a user picks for an agent to follow."""

from typing import NamedTuple


class Prompt(NamedTuple):
    name: str
    description: str
    text: str


PROMPTS = (
    Prompt(
        "onboard",
        "Help me set up: fill the memory with what matters about me and this project.",
        """Help me set up my memory, which all my AI tools share.

1. Call memory_context, so that you do not ask for what is known.
2. Read this project's README, its build files and any rules files (CLAUDE.md, AGENTS.md, .cursorrules). \
Tell me if `hub import` could bring any of them in.
3. Ask me at most six questions, one at a time: what I am building and for whom, how I like code written \
and reviewed, what you must never do here, which decisions I do not want reopened, and who else is involved.
4. Show me the memories that you would save, then save those I accept with memory_write. Each holds one \
fact, is clear without this conversation, and gives its reason. Give each a type. Use source "stated" for \
what I said, and project "global" for what holds in all my projects. Save nothing that the code already says.
5. Search for one of them in other words, to show me that it works.""",
    ),
    Prompt(
        "interview",
        "Clean up: go through contradictory, stale and vague memories with me.",
        """Interview me to clean up my memory.

1. Get the to-do list: memory_report with action "todo". If you lack that tool, use memory_list with \
sort "confidence", and look for memories marked unresolved, flagged or changed.
2. Take contradictions first, then stale memories. Quote each to me and ask one short question. Ask at \
most ten, and check the code yourself where it can answer.
3. Act on each answer at once. Still true: memory_feedback, confirm. Wrong: memory_correct. True once: \
memory_write with `supersedes`. Both true: keep_both. Never useful: memory_forget. Always matters: pin.
4. Without asking, give untyped memories a type, and split those that hold several statements.
5. Ask about up to three gaps: people, goals or decisions that are mentioned but not explained.
6. Tell me what you changed. I can undo it with `hub revert`.""",
    ),
    Prompt(
        "tutorial",
        "Show me how the memory works, in five short steps.",
        """Teach me how my memory works. Take one step at a time, do it for real, and wait for me after each.

1. Saving: ask me for a true preference, and save it with memory_write. Explain that each memory records \
who wrote it, belongs to this project unless it is global, and has secrets removed before it is stored.
2. Finding: find it with memory_search, using none of its words. My other AI tools find it too.
3. Changing: explain memory_correct for what was wrong, and `supersedes` for what has changed. Show its \
history with memory_get.
4. Trusting: confirm it with memory_feedback. Explain confidence, pinning, and that forgetting can be undone.
5. Staying in charge: explain that only I can run `hub permissions set`, `hub log`, `hub revert`, \
`hub erase` and `hub export`, in a terminal.""",
    ),
)
