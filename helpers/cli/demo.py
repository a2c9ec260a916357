"""``keeping-score demo``: the whole trending pipeline, with a page that shows its boards."""

import time

import click

from helpers.cli._pages import no_browser_option, port_option, show

__all__ = ["command"]


@click.command("demo")
@click.option(
    "--kafka",
    metavar="mock|HOST:PORT",
    envvar="COURSE_KAFKA",
    help="Carry the shares in Kafka. Default: COURSE_KAFKA, else a Redis Stream.",
)
@click.option(
    "--cluster",
    metavar="local|URL",
    envvar="COURSE_CLUSTER",
    help="Count in a Redis Cluster. Default: COURSE_CLUSTER, else the embedded Redis.",
)
@click.option(
    "--rate",
    type=click.IntRange(1, 10_000),
    default=116,
    help="Shares a second. Default: 116, which makes 10 million a day.",
)
@click.option("--consumers", type=click.IntRange(1, 16), default=2, help="Default: 2.")
@click.option("--shards", type=click.IntRange(1, 64), default=4, help="Default: 4.")
@port_option
@no_browser_option
def command(
    kafka: str | None,
    cluster: str | None,
    rate: int,
    consumers: int,
    shards: int,
    port: int,
    no_browser: bool,
) -> None:
    """Run the trending pipeline on made-up shares, and show its live boards."""
    # Imported here so that `keeping-score --help` stays quick.
    from redis.exceptions import RedisClusterException, RedisError

    from helpers._backends import BackendError
    from helpers.cli._demo.page import demo_app
    from helpers.cli._demo.pipeline import Pipeline

    def watch() -> None:
        time.sleep(0.2)  # On Windows, Ctrl+C interrupts a sleep but not a lock.
        if pipeline.failure is not None:
            raise click.ClickException(f"The pipeline stopped: {pipeline.failure}")

    try:
        with Pipeline(kafka, cluster, rate, consumers, shards) as pipeline:
            click.echo(f"Queue: {pipeline.queue}\nRedis: {pipeline.redis}")
            show(demo_app(pipeline), port, no_browser, watch)
            pipeline.stop()
            click.echo(pipeline.summary())
    except (BackendError, OSError, RedisError, RedisClusterException) as error:
        raise click.ClickException(str(error)) from None
