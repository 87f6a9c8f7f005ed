"""The `glitchwatch` command. Each subcommand imports its heavy parts when it runs, so that `--help` is quick."""

import click

from glitchwatch.cli.bench import bench
from glitchwatch.cli.demo import demo
from glitchwatch.cli.inject import inject
from glitchwatch.cli.replay import replay
from glitchwatch.cli.serve import compile_kernels, openapi, serve
from glitchwatch.cli.thesis import thesis


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="glitchwatch")
def main() -> None:
    """Find the game bugs that do not crash."""


main.add_command(serve)
main.add_command(compile_kernels)
main.add_command(openapi)
main.add_command(demo)
main.add_command(replay)
main.add_command(inject)
main.add_command(bench)
main.add_command(thesis)
