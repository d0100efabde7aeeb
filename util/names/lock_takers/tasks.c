// SPDX-License-Identifier: GPL-2.0-only
/* Who takes the locks of tasks, the scheduler, timers and the locking code itself. */
#include "names/lock_takers/takers.h"

/* clang-format off */
const struct lock_takers lock_takers__tasks[] = {
	{ "&rq->__lock", TAKES_SPINLOCK,
	  "balance_callbacks balance_push balance_push_set __cond_resched_lock "
	  "cpu_curr_snapshot cpu_uclamp_write do_sched_yield double_rq_lock "
	  "force_compatible_cpus_allowed_ptr hrtick __hrtick_start migrate_enable "
	  "move_queued_task raw_spin_rq_lock_nested resched_cpu restrict_cpus_allowed_ptr "
	  "rt_mutex_setprio sched_cpu_activate sched_cpu_deactivate sched_mm_cid_before_execve "
	  "sched_mm_cid_exit_signals sched_move_task sched_post_fork sched_rr_get_interval "
	  "__sched_setaffinity sched_setnuma __sched_setscheduler sched_tick_remote "
	  "__set_cpus_allowed_ptr set_cpus_allowed_ptr set_user_nice sys_sched_yield "
	  "___task_rq_lock __task_rq_lock task_sched_runtime try_steal_cookie ttwu_queue "
	  "ttwu_runnable uclamp_sync_util_min_rt_default uclamp_update_active "
	  "uclamp_update_util_min_rt_default wake_up_if_idle yield" },
	{ "&rq->__lock", TAKES_SPINLOCK_NO_IRQSAVE,
	  "sched_tick sched_ttwu_pending __schedule scheduler_tick task_call_func _task_rq_lock "
	  "task_rq_lock try_to_wake_up wake_up_new_task yield_to" },
	{ "&rq->__lock", TAKES_SPINLOCK_PLAIN,
	  "__balance_push_cpu_stop push_cpu_stop tg_set_cfs_bandwidth wait_task_inactive" },
	{ "&rq->__lock", TAKES_HEAP_SPINLOCK, "sched_mm_cid_after_execve" },
	{ "&p->pi_lock", TAKES_SPINLOCK,
	  "attach_to_pi_owner dup_user_cpus_ptr futex_cleanup_begin futex_cleanup_end get_wchan "
	  "kthread_bind __kthread_bind_mask kthread_bind_mask kthread_create_on_cpu "
	  "__kthread_create_worker kthread_create_worker kthread_create_worker_on_cpu "
	  "kthread_stop kthread_unpark mark_wakeup_next_waiter pi_state_update_owner "
	  "relax_compatible_cpus_allowed_ptr rt_mutex_adjust_pi rt_mutex_adjust_prio_chain "
	  "sched_cgroup_fork sched_exec sched_getaffinity task_state_match "
	  "task_work_cancel_match task_work_run try_to_take_rt_mutex" },
	{ "&p->pi_lock", TAKES_SPINLOCK_IRQSAVE,
	  "task_call_func _task_rq_lock task_rq_lock try_to_wake_up wake_up_new_task yield_to" },
	{ "&p->pi_lock", TAKES_SPINLOCK_NO_IRQSAVE, "rt_mutex_slowunlock" },
	{ "&p->pi_lock", TAKES_SPINLOCK_IRQ,
	  "__balance_push_cpu_stop push_cpu_stop wait_task_inactive" },
	{ "&p->pi_lock", TAKES_SPINLOCK_PLAIN,
	  "remove_waiter rt_mutex_slowlock __rt_mutex_slowlock_locked task_blocks_on_rt_mutex" },
	{ "&p->pi_lock", TAKES_HEAP_SPINLOCK, "__refrigerator" },
	{ "&cfs_b->lock", TAKES_SPINLOCK,
	  "assign_cfs_rq_runtime distribute_cfs_runtime do_sched_cfs_period_timer "
	  "do_sched_cfs_slack_timer __return_cfs_rq_runtime sched_cfs_period_timer "
	  "sched_cfs_slack_timer update_curr update_runtime_enabled" },
	{ "&cfs_b->lock", TAKES_SPINLOCK_IRQ, "tg_set_cfs_bandwidth" },
	{ "&cfs_rq->removed.lock", TAKES_SPINLOCK,
	  "attach_entity_cfs_rq detach_task_cfs_rq migrate_task_rq_fair _nohz_idle_balance "
	  "pick_next_task_fair propagate_entity_cfs_rq put_prev_task_fair "
	  "remove_entity_load_avg requeue_delayed_entity sched_balance_newidle "
	  "sched_balance_update_blocked_averages __sched_group_set_shares switched_from_fair "
	  "switched_to_fair task_change_group_fair task_dead_fair task_tick_fair "
	  "unregister_fair_sched_group update_blocked_averages update_cfs_rq_load_avg "
	  "update_load_avg" },
	{ "&hb->lock", TAKES_SPINLOCK,
	  "futex_q_lock futex_requeue futex_unqueue futex_wait_requeue_pi futex_wait_setup "
	  "futex_wake futex_wake_op" },
	{ "&hb->lock", TAKES_SPINLOCK_PLAIN,
	  "__fixup_pi_state_owner fixup_pi_state_owner futex_lock_pi futex_unlock_pi" },
	{ "&lock->wait_lock", TAKES_SPINLOCK,
	  "attach_to_pi_state __mutex_lock __mutex_lock_common mutex_lock_interruptible_nested "
	  "__mutex_lock_interruptible_slowpath mutex_lock_io_nested mutex_lock_killable_nested "
	  "__mutex_lock_killable_slowpath _mutex_lock_nest_lock mutex_lock_nested "
	  "__mutex_lock_slowpath __mutex_unlock_slowpath put_pi_state "
	  "rt_mutex_cleanup_proxy_lock rt_mutex_futex_unlock rt_mutex_slowlock_block "
	  "rt_mutex_slowtrylock rt_mutex_start_proxy_lock rt_mutex_wait_proxy_lock "
	  "rtlock_slowlock rtlock_slowlock_locked __ww_mutex_lock ww_mutex_lock "
	  "ww_mutex_lock_interruptible __ww_mutex_lock_interruptible_slowpath "
	  "__ww_mutex_lock_slowpath" },
	{ "&lock->wait_lock", TAKES_SPINLOCK_IRQSAVE, "rt_mutex_slowlock rt_mutex_slowunlock" },
	{ "&lock->wait_lock", TAKES_SPINLOCK_IRQ,
	  "__fixup_pi_state_owner fixup_pi_state_owner futex_lock_pi futex_unlock_pi "
	  "remove_waiter rt_mutex_slowlock __rt_mutex_slowlock_locked task_blocks_on_rt_mutex" },
	{ "&sem->wait_lock", TAKES_SPINLOCK,
	  "down_read_non_owner downgrade_write rwsem_down_read_slowpath "
	  "rwsem_down_write_slowpath rwsem_downgrade_wake rwsem_wake __up_read up_read "
	  "up_read_non_owner up_write" },
	{ "&x->wait", TAKES_SPINLOCK,
	  "complete complete_all complete_on_current_cpu complete_with_flags completion_done "
	  "do_wait_for_common try_wait_for_completion __wait_for_common wait_for_common "
	  "wait_for_common_io wait_for_completion wait_for_completion_interruptible "
	  "wait_for_completion_interruptible_timeout wait_for_completion_io "
	  "wait_for_completion_io_timeout wait_for_completion_killable "
	  "wait_for_completion_killable_timeout wait_for_completion_state "
	  "wait_for_completion_timeout" },
	{ "tasklist_lock", TAKES_RWLOCK,
	  "begin_new_exec chroot_fs_refs copy_process de_thread disassociate_ctty __do_SAK "
	  "do_exit do_signal_stop __do_wait do_wait exit_notify exit_signals find_child_reaper "
	  "get_children_pid get_signal is_current_pgrp_orphaned kill_pgrp kill_pgrp_info "
	  "kill_something_info ksys_setsid mm_update_next_owner normalize_rt_tasks "
	  "pidns_for_children_get reboot_pid_ns release_task sys_getpriority sys_kill "
	  "sys_pidfd_send_signal sys_prlimit64 sys_setpgid sys_setpriority syscall_regfunc "
	  "syscall_unregfunc tiocsctty tty_jobctrl_ioctl tty_open_proc_set_tty tty_release "
	  "tty_signal_session_leader uclamp_sync_util_min_rt_default unshare_sighand "
	  "wait_consider_task wait_task_zombie walk_process_tree zap_pid_ns_processes" },
	{ "&sighand->siglock", TAKES_SPINLOCK,
	  "calculate_sigpending copy_sighand dequeue_signal do_getitimer do_group_exit "
	  "do_notify_parent do_notify_parent_cldstop do_send_sig_info do_setitimer do_sigaction "
	  "do_sigaltstack do_signalfd4 do_sigpending do_sigtimedwait exit_signals "
	  "flush_itimer_signals flush_signals force_sig_info_to_task get_cpu_itimer "
	  "get_current_tty get_signal ignore_signals ignoring_children kernel_sigaction "
	  "__lock_task_sighand lock_task_sighand no_tty posixtimer_exec proc_clear_tty "
	  "proc_set_tty seccomp_filter_release session_clear_tty set_cpu_itimer "
	  "__set_current_blocked set_current_blocked set_user_sigmask sigaltstack_lock "
	  "signal_setup_done signalfd_dequeue signalfd_poll signalfd_read_iter sigprocmask "
	  "synchronize_group_exit sys_getitimer sys_rt_sigpending sys_sigpending "
	  "sys_sigprocmask sys_ssetmask tiocsctty tty_open_proc_set_tty unshare_sighand "
	  "wait_task_continued wait_task_stopped zap_pid_ns_processes" },
	{ "&sighand->siglock", TAKES_SPINLOCK_NO_IRQSAVE, "disassociate_ctty" },
	{ "&sighand->siglock", TAKES_SPINLOCK_IRQ,
	  "call_usermodehelper_exec_async copy_process do_exit exit_itimers "
	  "tty_signal_session_leader" },
	{ "&sighand->siglock", TAKES_SPINLOCK_PLAIN, "cgroup_post_fork" },
	{ "&sighand->siglock", TAKES_HEAP_SPINLOCK,
	  "call_usermodehelper_exec_async cgroup_post_fork sys_timer_delete" },
	{ "&p->alloc_lock", TAKES_SPINLOCK,
	  "alloc_bprm cgroupns_get cgrp_attach complete_vfork_done copy_signal cpuset_attach "
	  "cpuset_attach_task cpuset_change_task_nodemask cpuset_fork "
	  "cpuset_update_tasks_nodemask do_get_mempolicy do_prlimit do_set_mempolicy "
	  "do_shm_rmid exec_mm_release exec_mmap exit_files exit_mm exit_mm_release fget_task "
	  "finalize_exec find_lock_task_mm get_proc_task_net __get_task_comm get_task_exe_file "
	  "get_task_mm hold_task_mempolicy ipcns_get kernel_clone kthread_unuse_mm "
	  "kthread_use_mm mem_cgroup_attach mempolicy_in_oom_domain mm_access mm_release "
	  "mm_update_next_owner mntns_get __mpol_dup mpol_put_task_policy newseg "
	  "oom_kill_process pidfd_ioctl pidns_for_children_get prctl_set_auxv proc_fd_getattr "
	  "proc_pid_status proc_readfd_count proc_timens_set_offset ptrace_may_access "
	  "__set_oom_adj __set_task_comm shm_clist_rm switch_task_namespaces sys_get_mempolicy "
	  "sys_old_getrlimit sys_setns task_lookup_fd_rcu task_lookup_fdget_rcu "
	  "task_lookup_next_fd_rcu task_lookup_next_fdget_rcu task_state "
	  "timens_for_children_get timens_get timerslack_ns_write __try_to_set_owner "
	  "unshare_files update_classid_task utsns_get validate_nsset wait_for_vfork_done "
	  "write_classid" },
	{ "&p->alloc_lock", TAKES_SPINLOCK_NO_IRQSAVE, "__do_SAK" },
	{ "&p->alloc_lock", TAKES_SPINLOCK_PLAIN,
	  "cpuset_write_resmask update_nodemask update_nodemasks_hier" },
	{ "&p->alloc_lock", TAKES_HEAP_SPINLOCK,
	  "cpuset_write_resmask kthreadd update_nodemask update_nodemasks_hier" },
	{ "pidmap_lock", TAKES_SPINLOCK, "alloc_pid disable_pid_allocation free_pid" },
	{ "&sig->stats_lock", TAKES_SPINLOCK, "do_io_accounting getrusage thread_group_cputime" },
	{ "&sig->stats_lock", TAKES_SPINLOCK_PLAIN, "wait_consider_task wait_task_zombie" },
	{ "&sig->exec_update_lock", TAKES_RWSEM,
	  "call_proc_get_link do_io_accounting do_task_stat futex_get_robust_list_common "
	  "mm_access __pidfd_fget pidfd_ioctl proc_ns_get_link proc_ns_readlink "
	  "proc_pid_personality proc_pid_stack proc_pid_syscall proc_pid_wchan "
	  "sys_get_robust_list sys_perf_event_open sys_pidfd_getfd" },
	{ "&sig->cred_guard_mutex", TAKES_MUTEX, "bprm_execve prepare_bprm_creds" },
	{ "uts_sem", TAKES_RWSEM,
	  "clone_uts_ns copy_utsname proc_do_uts_string sys_gethostname sys_newuname "
	  "sys_olduname sys_setdomainname sys_sethostname sys_uname" },
	{ "&base->lock", TAKES_SPINLOCK,
	  "add_timer add_timer_global add_timer_local add_timer_on expire_timers "
	  "__get_next_timer_interrupt get_next_timer_interrupt lock_timer_base __mod_timer "
	  "mod_timer mod_timer_pending __run_timer_base run_timer_softirq __run_timers "
	  "schedule_timeout timer_base_try_to_set_idle __timer_delete timer_expire_remote "
	  "timer_lock_remote_bases timer_reduce timer_sync_wait_running timers_dead_cpu "
	  "__try_to_del_timer_sync" },
	{ "hrtimer_bases.lock", TAKES_SPINLOCK,
	  "clock_was_set hrtimer_get_next_event __hrtimer_get_remaining hrtimer_interrupt "
	  "hrtimer_next_event_without __hrtimer_run_queues hrtimer_run_queues "
	  "hrtimer_run_softirq hrtimer_start_range_ns hrtimer_sync_wait_running "
	  "hrtimer_try_to_cancel lock_hrtimer_base retrigger_next_event __run_hrtimer "
	  "switch_hrtimer_base" },
	{ "jiffies_lock", TAKES_SPINLOCK,
	  "legacy_timer_tick tick_check_oneshot_change tick_do_update_jiffies64 "
	  "tick_init_jiffy_update tick_periodic tick_setup_sched_timer" },
	{ "timekeeper_lock", TAKES_SPINLOCK,
	  "change_clocksource do_adjtimex do_settimeofday64 hardpps timekeeping_advance "
	  "timekeeping_inject_offset timekeeping_inject_sleeptime64 timekeeping_warp_clock "
	  "update_wall_time vdso_update_begin" },
	{ "&timer->it_lock", TAKES_SPINLOCK,
	  "do_cpu_nanosleep handle_posix_cpu_timers __lock_timer "
	  "posix_cpu_timer_wait_running_nsleep posix_cpu_timers_work posix_timer_fn "
	  "run_posix_cpu_timers" },
	{ "&timer->it_lock", TAKES_HEAP_SPINLOCK, "itimer_delete" },
	{ "&tmc->lock", TAKES_SPINLOCK,
	  "tmigr_cpu_activate tmigr_cpu_deactivate tmigr_cpu_new_timer tmigr_handle_remote "
	  "tmigr_requires_handle_remote" },
	{ "&tmc->lock", TAKES_SPINLOCK_IRQ, "tmigr_handle_remote_cpu" },
	{ "&pool->lock", TAKES_SPINLOCK,
	  "alloc_and_link_pwqs __alloc_workqueue alloc_workqueue apply_workqueue_attrs "
	  "apply_workqueue_attrs_locked apply_wqattrs_cleanup apply_wqattrs_commit "
	  "apply_wqattrs_prepare bh_worker cancel_delayed_work_sync __cancel_work "
	  "cancel_work_sync create_worker drain_dead_softirq_workfn drain_workqueue "
	  "__flush_work flush_workqueue_prep_pwqs idle_cull_fn idle_worker_timeout link_pwq "
	  "maybe_create_worker mod_delayed_work_on process_one_work process_scheduled_works "
	  "put_pwq_unlocked put_unbound_pool pwq_adjust_max_active __queue_work rebind_workers "
	  "start_flush_work thaw_workqueues try_to_grab_pending unbind_workers "
	  "unbound_wq_update_pwq unplug_oldest_pwq work_busy work_grab_pending worker_thread "
	  "workqueue_apply_unbound_cpumask workqueue_set_max_active wq_adjust_max_active "
	  "wq_manager_inactive wq_update_unbound_numa wq_watchdog_timer_fn wq_worker_comm "
	  "wq_worker_sleeping" },
	{ "&pool->lock", TAKES_SPINLOCK_IRQ, "pool_mayday_timeout" },
	{ "&pool->lock", TAKES_HEAP_SPINLOCK,
	  "destroy_workqueue pool_mayday_timeout rescuer_thread wq_worker_tick" },
	{ "rcu_node", TAKES_SPINLOCK,
	  "check_cb_ovld force_qs_rnp rcu_accelerate_cbs_unlocked rcu_boost "
	  "rcu_check_boost_fail rcu_cleanup_dead_rnp rcu_exp_handler rcu_force_quiescent_state "
	  "rcu_gp_cleanup rcu_gp_fqs rcu_gp_fqs_loop rcu_init_new_rnp "
	  "__rcu_irq_enter_check_tick rcu_iw_handler rcu_note_context_switch "
	  "rcu_poll_gp_seq_end_unlocked rcu_poll_gp_seq_start_unlocked "
	  "rcu_preempt_deferred_qs_irqrestore rcu_report_exp_cpu_mult __rcu_report_exp_rnp "
	  "rcu_report_exp_rnp rcu_report_qs_rnp rcu_report_unblock_qs_rnp rcu_sched_clock_irq "
	  "rcu_spawn_one_boost_kthread rcu_spawn_rnp_kthreads rcu_start_this_gp "
	  "rcutree_prepare_cpu start_poll_synchronize_rcu_common sync_exp_reset_tree "
	  "sync_rcu_exp_done_unlocked sync_rcu_exp_select_cpus __sync_rcu_exp_select_node_cpus "
	  "sync_rcu_exp_select_node_cpus synchronize_rcu synchronize_rcu_expedited_wait" },
	{ "rcu_node", TAKES_SPINLOCK_IRQSAVE,
	  "exp_funnel_lock rcu_exp_sel_wait_wake rcu_exp_wait_wake rcu_report_qs_rdp "
	  "synchronize_rcu_expedited wait_rcu_exp_gp" },
	{ "css_set_lock", TAKES_SPINLOCK,
	  "cgroup_apply_control cgroup_attach_task cgroup_can_fork cgroup_cancel_fork "
	  "cgroup_create cgroup_css_set_fork cgroup_css_set_put_fork cgroup_destroy_locked "
	  "cgroup_destroy_root cgroup_do_get_tree cgroup_exit cgroup_free __cgroup_kill "
	  "cgroup_kill_write cgroup_migrate cgroup_migrate_execute cgroup_migrate_finish "
	  "cgroup_migrate_prepare_dst cgroup_mkdir cgroup_path_ns __cgroup_procs_write "
	  "cgroup_release cgroup_setup_root cgroup_subtree_control_write cgroup_task_count "
	  "cgroup_type_write cgroup_update_dfl_csses copy_cgroup_ns css_task_iter_end "
	  "css_task_iter_next css_task_iter_start find_css_set free_cgroup_ns put_css_set "
	  "rebind_subsystems task_cgroup_path" },
	{ "css_set_lock", TAKES_SPINLOCK_IRQSAVE, "cgroup_post_fork" },
	{ "css_set_lock", TAKES_SPINLOCK_IRQ,
	  "cgroup_post_fork css_free_rwork_fn css_release_work_fn" },
	{ "css_set_lock", TAKES_STATIC_SPINLOCK, "cgroup_post_fork" },
	{ "cgroup_mutex", TAKES_MUTEX,
	  "cgroup_add_cftypes cgroup_can_fork cgroup_css_set_fork cgroup_do_get_tree "
	  "cgroup_kn_lock_live cgroup_path_ns cgroup_rm_cftypes css_killed_work_fn "
	  "css_release_work_fn pressure_write task_cgroup_path" },
	{ "cgroup_threadgroup_rwsem", TAKES_PERCPU_RWSEM,
	  "begin_new_exec cgroup_apply_control cgroup_attach_lock cgroup_can_fork "
	  "cgroup_css_set_fork cgroup_procs_write_start cgroup_subtree_control_write "
	  "cgroup_threadgroup_change_begin cgroup_type_write cgroup_update_dfl_csses de_thread "
	  "exit_signals rebind_subsystems" },
	{ "cgroup_rstat_lock", TAKES_SPINLOCK, "__cgroup_rstat_lock" },
	{ "cgroup_rstat_lock", TAKES_SPINLOCK_NO_IRQSAVE,
	  "cgroup_rstat_flush cgroup_rstat_flush_hold cgroup_rstat_flush_irqsafe "
	  "cgroup_rstat_flush_locked" },
	{ "cgroup_rstat_lock", TAKES_STATIC_SPINLOCK, "cgroup_rstat_flush_irqsafe" },
	{ "cpuset_mutex", TAKES_MUTEX,
	  "cpuset_attach cpuset_bind cpuset_fork cpuset_lock cpuset_write_resmask "
	  "cpuset_write_s64 cpuset_write_u64 dec_attach_in_progress rebuild_sched_domains "
	  "rebuild_sched_domains_cpuslocked sched_partition_write __sched_setscheduler" },
	{ "&ctx->lock", TAKES_SPINLOCK,
	  "event_function event_function_call find_get_context find_get_pmu_context "
	  "inherit_event perf_adjust_freq_unthr_context perf_cgroup_connect "
	  "perf_cgroup_ensure_storage perf_cgroup_switch __perf_ctx_lock perf_ctx_lock "
	  "perf_event_context_sched_out perf_event_create_kernel_counter _perf_event_disable "
	  "perf_event_disable perf_event_disable_local _perf_event_enable perf_event_exec "
	  "__perf_event_exit_context perf_event_exit_task perf_event_exit_task_context "
	  "perf_event_free_task perf_event_init_context perf_event_init_task "
	  "perf_event_modify_breakpoint perf_event_pause __perf_event_read perf_event_read "
	  "perf_event_remove_on_exec __perf_event_task_sched_in __perf_event_task_sched_out "
	  "perf_event_task_tick perf_free_event __perf_install_in_context "
	  "perf_install_in_context perf_lock_task_context perf_pending_disable perf_pending_irq "
	  "perf_pmu_resched perf_pmu_sched_task __perf_read_group_add perf_remove_from_context "
	  "perf_tp_event perf_unpin_context put_pmu_ctx sys_perf_event_open" },
	{ "&ctx->mutex", TAKES_MUTEX,
	  "perf_event_create_kernel_counter perf_event_ctx_lock_nested perf_event_exec "
	  "perf_event_exit_task_context perf_event_init_context perf_event_init_task "
	  "perf_event_remove_on_exec" },
	{ "&ctx->mutex", TAKES_HEAP_MUTEX,
	  "perf_event_exit_cpu perf_event_exit_cpu_context perf_reboot" },
	{ "&p->perf_event_mutex", TAKES_MUTEX, "find_get_context perf_remove_from_owner" },
	{ "&event->child_mutex", TAKES_MUTEX,
	  "inherit_event is_event_hup perf_event_exit_event perf_event_for_each_child "
	  "perf_event_modify_attr __perf_event_read_value perf_free_event perf_read "
	  "perf_read_group" },
	{ "&ids->rwsem", TAKES_RWSEM,
	  "exit_shm free_ipcs ipcget ipcget_new ipcget_public msgctl_down msgctl_info "
	  "semctl_down semctl_info __shm_close shm_destroy_orphaned shmctl_down shmctl_ipc_info "
	  "shmctl_shm_info sysvipc_proc_start" },
	{ "&ipc->lock", TAKES_SPINLOCK,
	  "complexmode_enter do_msgrcv do_msgsnd free_ipcs ipc_addid ipc_findkey ipcget "
	  "ipcget_public msgctl_down msgctl_stat sem_lock sem_lock_and_putref semctl_main "
	  "semctl_setval semctl_stat shm_lock shm_lock_by_ptr shm_mmap __shm_open shm_open "
	  "shmctl_do_lock shmctl_stat sysvipc_find_ipc sysvipc_proc_next sysvipc_proc_start" },
	{ "&mqueue->lock", TAKES_SPINLOCK,
	  "do_mq_notify do_mq_timedreceive do_mq_timedsend mqueue_flush_file mqueue_poll_file "
	  "mqueue_read_file shm_add_rss_swap shmctl_shm_info sys_mq_notify wq_sleep" },
	{ "&mqueue->lock", TAKES_HEAP_SPINLOCK, "mqueue_evict_inode" },
	{ "&wq_head->lock", TAKES_SPINLOCK,
	  "add_wait_queue add_wait_queue_exclusive add_wait_queue_priority ep_ptable_queue_proc "
	  "finish_wait __pollwait prepare_to_wait prepare_to_wait_event "
	  "prepare_to_wait_exclusive remove_wait_queue __wake_up __wake_up_common_lock "
	  "__wake_up_on_current_cpu __wake_up_pollfree __wake_up_sync __wake_up_sync_key" },
	{ "&sig->wait_chldexit", TAKES_WAIT_QUEUE, "do_notify_parent do_wait __wake_up_parent" },
	{ "&pi_state->pi_mutex", TAKES_RT_MUTEX, "futex_lock_pi futex_wait_requeue_pi" },
	{ "event_mutex", TAKES_MUTEX, "perf_trace_destroy perf_trace_init" },
	{ 0 },
};
/* clang-format on */
