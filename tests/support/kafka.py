"""A throw-away Apache Kafka broker on loopback, in KRaft mode. See .ci/install-kafka."""

import base64
import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

from helpers._backends import LOOPBACK, free_port, wait_until
from tests.support.programs import need

# A small heap and only the quick compiler: this JVM lives for about a minute.
JAVA = ["java", "-Xmx320m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]
SETTINGS = """
process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://{host}:{port},CONTROLLER://{host}:{controller_port}
advertised.listeners=PLAINTEXT://{host}:{port}
controller.listener.names=CONTROLLER
controller.quorum.voters=1@{host}:{controller_port}
log.dirs=data
auto.create.topics.enable=false
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
log.cleaner.dedupe.buffer.size=4194304
group.initial.rebalance.delay.ms=0
group.min.session.timeout.ms=1000
broker.heartbeat.interval.ms=500
broker.session.timeout.ms=4000
"""


def find_kafka():
    """The folder of jars that COURSE_TEST_KAFKA names, if Java is there to run them."""
    folder = os.environ.get("COURSE_TEST_KAFKA")
    if folder and any(Path(folder).glob("kafka_2.13-*.jar")) and shutil.which("java"):
        return Path(folder).resolve()
    return None


def need_kafka(config):
    return need(config, find_kafka(), "Kafka (COURSE_TEST_KAFKA, and java)")


class LocalKafka:
    """Use as `with LocalKafka(need_kafka(config)) as broker`, and connect to `broker.address`."""

    def __init__(self, jars):
        self._java = [*JAVA, "-cp", str(jars / "*")]
        self.folder = Path(tempfile.mkdtemp(prefix="keeping-score-"))
        self.process = None
        port = free_port()
        self.address = f"{LOOPBACK}:{port}"
        settings = SETTINGS.format(host=LOOPBACK, port=port, controller_port=free_port())
        (self.folder / "server.properties").write_text(settings, encoding="utf-8")
        try:
            self._format()
            self.start()
        except BaseException:
            self.stop()
            raise

    def _format(self):
        cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        arguments = ["format", f"--cluster-id={cluster_id}", "--config=server.properties"]
        self._launch("kafka.tools.StorageTool", *arguments)
        if self.process.wait(120):
            raise RuntimeError(f"Kafka did not format its folder:\n{self._log()}")

    def start(self):
        """Start the broker, or start it again on the same port and folder after `kill`."""
        from confluent_kafka import KafkaException
        from confluent_kafka.admin import AdminClient

        self._launch("kafka.Kafka", "server.properties")
        patient = {"log_level": 0, "reconnect.backoff.max.ms": 300}
        admin = AdminClient({"bootstrap.servers": self.address, **patient})

        def is_ready():
            if self.process.poll() is not None:
                raise RuntimeError(f"Kafka stopped as it started:\n{self._log()}")
            try:
                return admin.list_topics(timeout=0.5).brokers
            except KafkaException:
                return False

        wait_until(is_ready, "Kafka to start", 120)

    def _launch(self, *arguments):
        with (self.folder / "kafka.log").open("wb") as log:
            command = [*self._java, *arguments]
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)

    def _log(self):
        return (self.folder / "kafka.log").read_text(encoding="utf-8", errors="replace")[-1500:]

    def kill(self):
        if self.process is not None:
            self.process.kill()
            self.process.wait()

    def stop(self):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
