split: train
organization: a cloud hosting provider
currency: USD
account:
  {name: tenant, table: tenants, prefix: tn-, since: created_on, categories: {
    support_plan: [developer, business, enterprise], billing_model: [pay_as_you_go, committed, reseller]}}
item:
  {name: instance_type, table: instance_types, since: released_on, categories: {
    family: [general, compute, memory, gpu], architecture: [x86_64, arm64, riscv]}}
site:
  {name: data_center, table: data_centers, prefix: dc-, since: commissioned_on, categories: {
    geography: [us_east, us_west, europe, asia_pacific], facility: [colocation, owned, edge]}}
device: {name: host, table: hosts, prefix: hv-, software: the metering agent, models: [gen5, gen6, gen7_dense]}
events:
  - name: batch_job
    table: batch_jobs
    prefix: job-
    timestamp: submitted_at
    description: When the tenant submitted it
    completion: {name: exited_at, description: When it exited, duration: runtime, typical_minutes: 95}
    valid_statuses: [succeeded, succeeded_on_retry]
    pending_status: unreconciled
    invalid_statuses: [host_failure, canary]
    categories: {priority_class: [standard, spot, reserved], submitted_via: [api, cli, scheduler, console]}
    flags: {is_dedicated: runs on dedicated hardware}
    amount: {name: compute_cost, description: What the tenant is billed for compute, typical: 32, kind: charge}
    quantity: {name: vcpu_count, unit: vCPUs, typical: 16}
    measurement: {name: cpu_time, unit: hours, typical: 24, small_unit: minutes, factor: 60}
    control_table: scheduler_audit
    control_system: the cluster scheduler
  - name: snapshot
    table: snapshots
    prefix: snap-
    timestamp: initiated_at
    description: When the copy began
    completion: {name: finalized_at, description: When the copy ended, duration: copy, typical_minutes: 18}
    valid_statuses: [available, archived]
    pending_status: verifying
    invalid_statuses: [corrupt, aborted]
    categories: {storage_class: [standard, infrequent, cold], initiator: [policy, manual, pre_upgrade]}
    flags: {is_replicated: is replicated to a second region}
    amount: {name: storage_cost, description: What the tenant is billed for storage, typical: 9, kind: charge}
    quantity: {name: volume_count, unit: volumes, typical: 3}
    measurement: {name: stored, unit: gb, typical: 240, small_unit: mb, factor: 1000}
    control_table: object_inventory
    control_system: the object store
  - name: outage
    table: outages
    prefix: INC-
    timestamp: detected_at
    description: When the health check first failed
    completion: {name: resolved_at, description: When the incident was closed, duration: recovery, typical_minutes: 55}
    valid_statuses: [confirmed, confirmed_partial]
    pending_status: investigating
    invalid_statuses: [false_alarm, planned_maintenance]
    categories: {root_cause: [network, storage, power, hypervisor], severity: [sev3, sev2, sev1]}
    flags: {is_multi_zone: spans several zones}
    amount: {name: sla_credit, description: What the tenant is credited, typical: 120, kind: payout}
    quantity: {name: instances_affected, unit: instances, typical: 8}
    control_table: probe_alerts
    control_system: the external uptime monitor
  - name: live_migration
    table: live_migrations
    timestamp: triggered_at
    description: When the control plane triggered it
    valid_statuses: [migrated, migrated_with_pause]
    pending_status: unverified
    invalid_statuses: [rolled_back, dry_run]
    categories: {migration_reason: [rebalance, patching, hardware_fault], strategy: [pre_copy, post_copy, hybrid]}
    flags: {is_cross_rack: crosses racks}
    quantity: {name: vm_count, unit: virtual machines, typical: 4}
    measurement: {name: memory_copied, unit: gb, typical: 64, small_unit: mb, factor: 1000}
    control_table: fabric_flows
    control_system: the network fabric
