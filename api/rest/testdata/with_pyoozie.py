"""Submits, lists and reads jobs through pyoozie, and prints what it saw."""

import collections.abc
import os
import sys
import time

import requests

collections.Iterable = collections.abc.Iterable  # pyoozie predates Python 3.10, which dropped this name.
from pyoozie import OozieClient

url, root, topic = sys.argv[1:]
session = requests.Session()
session.headers["Authorization"] = "Bearer " + os.environ["HOWDAH_TOKEN"]
client = OozieClient(url, user="alice", session=session)
conf = {"root": root, "name": "python", "topic": topic}


def until(read, done):
    for _ in range(1200):
        if done(value := read()):
            return value
        time.sleep(0.05)
    raise TimeoutError(value)


job_id = client.jobs_submit_workflow(root + "/wf", conf, start=True).id
job = until(lambda: client.job_workflow_info(job_id), lambda job: not job.status.is_active() and job.endTime)
print("workflow", job.appName, job.status, job.conf["user.name"], sorted(job.actions))
print("listed", [job.appName for job in client.jobs_all_workflows(name="python", user="alice")])

job_id = client.jobs_submit_coordinator(root + "/coord", conf).coordJobId
job = until(
    lambda: client.job_coordinator_info(job_id),
    lambda job: len(job.actions) == 3 and str(job.actions[1].status) == "SUCCEEDED",
)
print("coordinator", job.coordJobName, {number: str(action.status) for number, action in sorted(job.actions.items())})
print("running", [job.coordJobName for job in client.jobs_all_running_coordinators(user="alice")])
client.job_coordinator_kill(job_id)
print("killed", client.job_coordinator_info(job_id).status)
