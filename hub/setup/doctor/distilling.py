"""Whether distillation keeps up, and where an LLM would be sent events."""

from collections.abc import Iterator

from hub.setup.doctor.findings import Finding, Patient


def distillation(patient: Patient) -> Iterator[Finding]:
    if not patient.status:
        return
    status = patient.hub.call("distil.status")
    if status["problem"]:
        yield Finding("distil", "warn", f"Distillation is held up. {status['problem']}", "Run `hub distil`.")
    if not (llm := status["llm"]):
        return
    waiting = f"The rules still run. Sessions that wait for the LLM: {llm['waiting']:,}."
    if llm["problem"]:
        yield Finding(
            "distil", "warn", f"{llm['problem']} {waiting}", llm["hint"] or "It is tried again later."
        )
    elif llm["calls_today"] >= llm["daily_calls"]:
        cure = "They go on tomorrow, or when you raise `daily_calls` under [distil]."
        yield Finding("distil", "note", f"Today's LLM calls are used up. {waiting}", cure)
    else:
        yield Finding("distil", "ok", f"Scrubbed events are sent to {llm['model']} at {llm['url']}.")
