"""A logger plug-in, which profiles/default switches on. It hands a run's events to goodlearner's display."""

import logging

from snakemake_interface_logger_plugins.base import LogHandlerBase

DISPLAY = "goodlearner_display"  # a record with this attribute brings the handler for all that follow it


class LogHandler(LogHandlerBase):
    """Until a run starts, and in a dry or verbose one, it prints what Snakemake would."""

    writes_to_stream = has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False

    def __post_init__(self) -> None:
        from goodlearner.pipeline.running.internals import usual_handler

        self.display = usual_handler(self.common_settings)

    def emit(self, record: logging.LogRecord) -> None:
        if hasattr(record, DISPLAY):
            self.display = getattr(record, DISPLAY).opened()
        else:
            self.display.handle(record)

    def close(self) -> None:
        self.display.close()
        super().close()
