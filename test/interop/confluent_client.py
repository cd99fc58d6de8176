"""Writes records with Confluent's Avro serializer, then reads the given number from each topic."""
import json
import sys
from datetime import datetime

from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

job = json.load(sys.stdin)
kafka = {"bootstrap.servers": job["brokers"]}
registry = SchemaRegistryClient({"url": job["registry"], "basic.auth.user.info": job["credentials"]})


def write(topic, schema, value):
    serialize = AvroSerializer(registry, json.dumps(schema))
    producer = Producer(kafka)
    producer.produce(topic, serialize(value, SerializationContext(topic, MessageField.VALUE)))
    producer.flush()


def read(topic, count):
    deserialize = AvroDeserializer(registry)
    consumer = Consumer({**kafka, "group.id": topic})
    consumer.assign([TopicPartition(topic, 0, 0)])
    context = SerializationContext(topic, MessageField.VALUE)
    return [deserialize(message.value(), context) for message in consumer.consume(count, 60)]


def as_json(value):
    return round(value.timestamp() * 1000) if isinstance(value, datetime) else value.hex()


for record in job["write"]:
    write(**record)
json.dump([read(**wanted) for wanted in job["read"]], sys.stdout, default=as_json)
