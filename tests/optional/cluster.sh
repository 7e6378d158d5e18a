#!/usr/bin/env bash
# cluster.sh FOLDER COMMAND...: runs COMMAND beside a private one-node SLURM with a pretend GPU.
# Start it inside new network, mount and process namespaces, as test_slurm.py does.
set -euo pipefail
home=$1
shift
mkdir -p "$home"/{conf,controller,node}
export SLURM_CONF=$home/conf/slurm.conf
ip link set lo up
ip address add 127.0.0.2/8 dev lo # the resolver ignores a machine that has only 127.0.0.1
host=$(hostname -s)

mknod "$home/card" c 1 3
echo "Name=gpu Type=pretend-32 File=$home/card" >"$home"/conf/gres.conf
echo CgroupPlugin=cgroup/v1 >"$home"/conf/cgroup.conf
printf '%s\n' ClusterName=test SlurmUser=root "SlurmctldHost=$host(127.0.0.1)" "AuthInfo=socket=$home/socket" \
  CommunicationParameters=NoCtldInAddrAny,NoInAddrAny SlurmdParameters=config_overrides \
  "StateSaveLocation=$home/controller" "SlurmdSpoolDir=$home/node" \
  Slurm{ctld,d}"LogFile=$home/log" "SlurmctldPidFile=$home/controller.pid" "SlurmdPidFile=$home/node.pid" \
  ProctrackType=proctrack/linuxproc TaskPlugin=task/none MpiDefault=none ReturnToService=2 \
  SelectType=select/cons_tres SelectTypeParameters=CR_CPU_Memory GresTypes=gpu MinJobAge=3600 \
  "NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000 Gres=gpu:pretend-32:1" \
  PreemptType=preempt/partition_prio PreemptMode=CANCEL "PartitionName=urgent Nodes=ALL PriorityTier=9 State=UP" \
  "PartitionName=cpus Nodes=ALL Default=YES State=UP" "PartitionName=cards Nodes=ALL State=UP" \
  >"$home"/conf/slurm.conf

mungekey --create --keyfile "$home/key"
munged --force --key-file "$home/key" --socket "$home/socket" --pid-file "$home/munge.pid" \
  --log-file "$home/munge.log" --seed-file "$home/seed"
slurmctld
slurmd
timeout 60 sh -c 'until sinfo --noheader --format %t | grep -q idle; do sleep 1; done'

status=0
"$@" || status=$?
scontrol --oneliner show job >"$home/jobs"
exit $status
