"""Installs Kafka's clients, and gives the commands of their example programs."""

import shlex
import shutil
from functools import cache
from pathlib import Path

from harness import EXAMPLES, sh

DEBIAN = "confluent-kafka Debian"
CONFLUENT = "confluent-kafka 2.16.2"
OLD_JAVA = "java 3.9.2"
JAVA = "java 4.4.0"
KAFKA_PYTHON = "kafka-python 3.0.13"
AIOKAFKA = "aiokafka 0.15.0"
FRANZ_GO = "franz-go 1.22.5"
SARAMA = "sarama 1.62.0"
KAFKAJS = "kafkajs 2.2.4"
KCAT = "kcat Debian"
LIBRARIES = [DEBIAN, CONFLUENT, OLD_JAVA, JAVA, KAFKA_PYTHON, AIOKAFKA, FRANZ_GO, SARAMA, KAFKAJS]

CODECS = "cramjam==2.15.1 lz4==4.4.5 python-snappy==0.7.3 zstandard==0.26.0"
# Many JVMs start at once, and none runs for long.
JVM = "java -Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1"


def home(client: str, folder: Path) -> Path:
    return folder / client.replace(" ", "-")


@cache
def install(client: str, folder: Path) -> None:
    library, version = client.split()
    if version == "Debian":
        return
    shutil.copytree(EXAMPLES / "kafka" / library, home(client, folder), dirs_exist_ok=True)
    pip = f"python3 -m venv . && bin/pip install -q --disable-pip-version-check {library}=={version}"
    maven = f"mvn -q -B dependency:copy-dependencies -DoutputDirectory=lib -Dkafka.version={version}"
    build = {
        "confluent-kafka": pip,
        "kafka-python": f"{pip} {CODECS}",
        "aiokafka": f"{pip} {CODECS}",
        "java": f"{maven} && javac -cp 'lib/*' *.java",
        "franz-go": "go build -o bin/ ./... && go test -c -o bin/suite github.com/twmb/franz-go/pkg/kgo",
        "sarama": "CGO_ENABLED=0 go build -o bin/ ./...",  # So that one of the programs is static.
        "kafkajs": "npm install --silent",
    }
    sh(build[library], home(client, folder))


def command(client: str, folder: Path, program: str) -> str:
    """`program` is an example's name, such as `producer`, and its arguments."""
    library, version = client.split()
    name, arguments = program.split(" ", 1)
    place = home(client, folder)
    match library:
        case "kcat":
            return program
        case "java":
            start = [*JVM.split(), "-cp", f"{place}:{place}/lib/*", name.title().replace("_", "")]
        case "franz-go" | "sarama":
            start = [f"{place}/bin/{name}"]
        case "kafkajs":
            start = ["node", f"{place}/{name}.js"]
        case _:
            python = "/usr/bin/python3" if version == "Debian" else f"{place}/bin/python"
            start = [python, f"{EXAMPLES}/kafka/{library}/{name}.py"]
    return f"{shlex.join(start)} {arguments}"
