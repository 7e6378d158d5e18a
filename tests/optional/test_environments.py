"""Every CUDA environment is built and imported. That needs conda-forge, PyPI and 35 GB, but no GPU."""

import subprocess
from itertools import permutations

import pytest

from goodlearner.core.descriptions import models, systems, workloads
from goodlearner.core.locations import PACKAGE
from goodlearner.environments import activated, environment
from goodlearner.job import WORKERS
from goodlearner.runtime.cards import OLDEST_CAPABILITY
from goodlearner.runtime.overlays import overlay_for
from making import goodlearner

ENGINE = [
    *(
        models.Model,
        models.Fisher,
        models.Evaluation,
        models.BackTranslated,
        models.StreamTranslation,
        models.Export,
    ),
    *(workloads.ExecutionTrial, workloads.Checkup),
]
# The steps that each runs, and the library that they import besides PyTorch and NumPy.
JOBS = {
    "fairseq-cuda": (ENGINE, "fairseq"),
    "torch-cuda": (ENGINE, "triton"),
    "transformers-cuda": (
        [systems.HuggingFaceInference, systems.HuggingFaceTuning],
        "transformers.modeling_utils, peft",
    ),
    "comet-cuda": ([models.Comet], "comet"),
}


def printed(name, code):
    prefix = environment(name)
    paths = [str(each) for each in (PACKAGE.parent, overlay_for(prefix)) if each]
    command = [prefix / "bin/python", "-I", "-c", f"import sys; sys.path += {paths}; {code}"]
    return subprocess.run(
        command, env=activated(prefix), stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def test_none_is_left_out():
    assert (
        {path.stem for path in PACKAGE.parents[1].glob("envs/*-cuda.yaml")} == {*JOBS} == {*OLDEST_CAPABILITY}
    )


@pytest.mark.parametrize("name", JOBS)
def test_its_libraries_load_in_any_order(name):
    for order in permutations(["torch, torch._dynamo", "numpy", JOBS[name][1]]):
        assert printed(name, f"import {', '.join(order)}; print(torch.version.cuda)").startswith("12.")


@pytest.mark.parametrize(
    ("name", "kind"), [(name, kind) for name, (kinds, _) in JOBS.items() for kind in kinds]
)
def test_each_job_loads_as_the_first_thing_in_its_process(name, kind):
    code = f"import goodlearner.{WORKERS[kind]}, torch._dynamo, {JOBS[name][1]}; print('loaded')"
    assert printed(name, code).endswith("loaded\n")


@pytest.mark.parametrize("name", JOBS)
def test_it_has_kernels_from_the_oldest_card_that_we_accept_up_to_blackwell(name):
    flags = printed(name, "import torch; print(torch._C._cuda_getArchFlags())").split()
    capabilities = [int(flag.removeprefix("sm_")) / 10 for flag in flags if flag.startswith("sm_")]
    assert min(capabilities) == OLDEST_CAPABILITY[name] and {10, 12} <= {*capabilities}


@pytest.mark.parametrize("engine", ["fairseq", "torch"])
def test_it_trains_on_the_cpu_and_has_a_compiler(engine, tmp_path):
    prefix = environment(f"{engine}-cuda")
    settings = ["preset=smoke", "device=cpu", f"engine={engine}", f"environments={{{engine}: {prefix}}}"]
    assert "ok: Each of the config's" in goodlearner(tmp_path, "doctor", "--config", *settings)
    assert (prefix / "bin/gcc").exists()
