// SPDX-License-Identifier: GPL-2.0-only
/* Who takes the locks of files, folders, pipes and polling. */
#include "names/lock_takers/takers.h"

/* clang-format off */
const struct lock_takers lock_takers__files[] = {
	{ "&inode->i_rwsem", TAKES_RWSEM,
	  "__blockdev_direct_IO bprm_fill_uid chmod_common chown_common dcache_dir_lseek "
	  "default_llseek do_fcntl do_mq_open do_renameat2 do_rmdir do_truncate do_unlinkat "
	  "ext4_bmap ext4_buffered_write_iter ext4_dio_read_iter ext4_dio_write_checks "
	  "ext4_dio_write_iter ext4_file_read_iter ext4_file_write_iter ext4_llseek "
	  "ext4_process_orphan ext4_readdir ext4_xattr_inode_create ext4_xattr_inode_iget "
	  "ext4_xattr_inode_update_ref fcntl_rw_hint filename_create filename_renameat2 "
	  "filename_rmdir filename_unlinkat __generic_file_fsync generic_file_write_iter "
	  "inode_lock inode_lock_killable inode_lock_nested inode_lock_shared "
	  "inode_lock_shared_killable inode_lock_shared_nested iterate_dir __kern_path_locked "
	  "kern_path_locked kernel_accept link_path_walk lock_rename lock_rename_child "
	  "lock_two_directories lock_two_inodes lock_two_nondirectories lookup_one_unlocked "
	  "lookup_open lookup_slow memfd_add_seals memfd_fcntl open_last_lookups path_lookupat "
	  "path_openat perf_fasync proc_setup_self proc_setup_thread_self relay_file_read "
	  "shmem_fallocate shmem_file_llseek shmem_file_write_iter simple_recursive_removal "
	  "sock_alloc_file sock_close __sock_create sock_create_lite __sock_release "
	  "sock_release __start_dirop start_dirop __start_renaming sys_mq_open sys_mq_unlink "
	  "__sys_socket __sys_socketpair sys_swapon user_path_locked_at vfs_fileattr_set "
	  "vfs_link vfs_remove_acl vfs_removexattr vfs_rename vfs_rmdir vfs_set_acl "
	  "vfs_setxattr vfs_unlink vfs_utimes walk_component wrap_directory_iterator" },
	{ "&sb->s_vfs_rename_mutex", TAKES_MUTEX, "do_renameat2 lock_rename lock_rename_child" },
	{ "&dentry->d_lock", TAKES_SPINLOCK,
	  "__d_add d_alloc d_alloc_parallel d_drop __d_find_alias __d_instantiate d_invalidate "
	  "__d_lookup __d_lookup_unhash_wake d_mark_tmpfile __d_move d_parent_ino d_rehash "
	  "d_set_fallthru d_wait_lookup dcache_dir_lseek dcache_readdir __dentry_kill "
	  "dget_parent dir_emit_dots do_one_tree dont_mount dput_to_list empty_dir_readdir "
	  "ext4_fname_prepare_lookup fast_dput find_next_child find_positive_dentry finish_dput "
	  "fsnotify_clear_child_dentry_flag __fsnotify_parent kernfs_dop_revalidate "
	  "kernfs_fop_readdir __lock_parent mnt_change_mountpoint offset_dir_lookup "
	  "offset_readdir proc_fd_instantiate proc_fdinfo_instantiate proc_lookup_de "
	  "proc_map_files_instantiate proc_map_files_lookup proc_map_files_readdir "
	  "proc_ns_dir_readdir proc_pident_readdir proc_readdir_de proc_readfd_common "
	  "proc_task_readdir __put_mountpoint put_mountpoint scan_positives "
	  "shrink_dcache_for_umount simple_empty simple_recursive_removal "
	  "take_dentry_name_snapshot umount_mnt umount_tree vfs_rename vfs_rmdir vfs_unlink" },
	{ "&dentry->d_lock", TAKES_HEAP_SPINLOCK,
	  "attach_recursive_mnt d_set_mounted d_walk __detach_mounts do_loopback do_move_mount "
	  "do_new_mount finish_automount mntput_no_expire path_mount proc_sys_readdir "
	  "unlock_mount" },
	{ "&dentry->d_lock", TAKES_LOCKREF,
	  "alloc_fs_context atomic_open choose_mountpoint clone_mnt d_alloc_cursor "
	  "d_alloc_parallel __d_find_alias d_find_alias __d_find_any_alias d_find_any_alias "
	  "__d_instantiate_anon __d_obtain_alias d_splice_alias __dget dget dget_parent "
	  "do_lock_mount do_loopback do_move_mount do_new_mount dput dput_to_list fast_dput "
	  "finish_dput follow_dotdot follow_down follow_down_one follow_up get_mountpoint "
	  "get_stashed_dentry get_tree_bdev get_tree_bdev_flags get_tree_keyed get_tree_nodev "
	  "get_tree_single grab_requested_root handle_dots handle_lookup_down kernfs_get_tree "
	  "kernfs_node_dentry legitimize_links __legitimize_path legitimize_path "
	  "legitimize_root link_path_walk lock_mount lookup_open mount_bdev mount_nodev "
	  "mount_single mqueue_create mqueue_create_attr nd_jump_root __ns_get_path "
	  "open_last_lookups path_from_stashed path_get path_lookupat path_mount path_openat "
	  "path_pts pick_link shmem_link shmem_mknod shmem_symlink shrink_dcache_for_umount "
	  "simple_link simple_recursive_removal stash_dentry step_into sys_fsmount "
	  "sys_pivot_root __traverse_mounts try_to_unlazy try_to_unlazy_next unix_bind "
	  "unix_bind_bsd vfs_create_mount vfs_dentry_acceptable vfs_get_super vfs_rename "
	  "vfs_rmdir walk_component" },
	{ "rename_lock", TAKES_SPINLOCK, "d_exchange d_move __dentry_path is_subdir" },
	{ "rename_lock", TAKES_STATIC_SPINLOCK, "d_set_mounted d_splice_alias d_walk" },
	{ "mount_lock", TAKES_SPINLOCK,
	  "can_move_mount_beneath check_for_nsfs_mounts clone_mnt copy_mnt_ns copy_tree "
	  "dissolve_on_fput do_change_type do_lock_mount do_mount_setattr do_reconfigure_mnt "
	  "do_set_group do_umount drop_collected_mounts follow_up get_mountpoint "
	  "has_locked_children __legitimize_mnt lock_mount_hash mark_mounts_for_expiry "
	  "may_umount may_umount_tree mnt_get_write_access __mnt_want_write mntns_install "
	  "mntns_put mount_subtree open_detached_copy path_has_submounts path_is_under "
	  "path_overmounted path_umount propagate_mnt propagate_one put_mnt_ns "
	  "sys_mount_setattr sys_move_mount sys_open_tree vfs_create_mount" },
	{ "mount_lock", TAKES_STATIC_SPINLOCK,
	  "attach_recursive_mnt __detach_mounts do_loopback do_move_mount do_new_mount "
	  "finish_automount mntput_no_expire path_mount sys_pivot_root unlock_mount" },
	{ "namespace_sem", TAKES_RWSEM,
	  "clone_private_mount collect_mounts copy_mnt_ns __detach_mounts dissolve_on_fput "
	  "do_change_type do_mount_setattr do_set_group drop_collected_mounts "
	  "__is_local_mountpoint mark_mounts_for_expiry may_umount mnt_already_visible "
	  "mnt_cursor_del mnt_set_expiry mntns_install mntns_put mount_too_revealing "
	  "namespace_lock open_detached_copy put_mnt_ns sys_listmount sys_mount_setattr "
	  "sys_move_mount sys_open_tree sys_statmount" },
	{ "&inode->i_lock", TAKES_SPINLOCK,
	  "create_pipe_files d_find_alias_rcu d_find_any_alias d_instantiate d_instantiate_new "
	  "d_make_root discard_new_inode do_inode_permission ext4_iget_match "
	  "ext4_inode_attach_jinode fifo_open filemap_fdatawrite_wbc fsstack_copy_inode_size "
	  "igrab inode_add_bytes inode_get_bytes inode_permission inode_prepare_wbs_switch "
	  "inode_sub_bytes inode_switch_wbs inode_wait_for_lru_isolating "
	  "__inode_wait_for_writeback inode_wait_for_writeback iput iput_final "
	  "kernfs_iop_getattr kernfs_iop_permission move_expired_inodes new_inode_pseudo "
	  "pipe_release put_pipe_info redirty_tail shmem_falloc_wait shmem_fallocate "
	  "shmem_fault unlock_new_inode vfs_link vfs_readlink vfs_tmpfile "
	  "wbc_attach_fdatawrite_inode __writeback_inodes_wb __writeback_single_inode" },
	{ "&inode->i_lock", TAKES_SPINLOCK_PLAIN,
	  "clear_shadow_entries clear_shadow_entry delete_from_page_cache_batch "
	  "filemap_remove_folio inode_do_switch_wbs invalidate_complete_folio2 "
	  "invalidate_inode_pages2_range __remove_mapping shmem_writepage sync_inodes_sb "
	  "truncate_folio_batch_exceptionals wait_sb_inodes" },
	{ "&inode->i_lock", TAKES_HEAP_SPINLOCK,
	  "find_inode find_inode_fast __insert_inode_hash insert_inode_locked "
	  "__remove_inode_hash" },
	{ "inode_hash_lock", TAKES_SPINLOCK,
	  "find_inode_nowait ilookup ilookup5 ilookup5_nowait __wait_on_freeing_inode" },
	{ "inode_hash_lock", TAKES_STATIC_SPINLOCK,
	  "find_inode find_inode_fast iget_locked inode_insert5 __insert_inode_hash "
	  "insert_inode_locked __remove_inode_hash" },
	{ "&sb->s_inode_list_lock", TAKES_SPINLOCK, "inode_sb_list_add inode_sb_list_del" },
	{ "&sb->s_inode_list_lock", TAKES_HEAP_SPINLOCK, "generic_shutdown_super" },
	{ "&files->file_lock", TAKES_SPINLOCK,
	  "alloc_fd close_fd close_fd_get_file do_close_on_exec dup_fd expand_fdtable "
	  "expand_files fcntl_setlk fcntl_setlk64 fd_install file_close_fd iterate_fd ksys_dup3 "
	  "put_unused_fd __range_cloexec __range_close receive_fd replace_fd set_close_on_exec" },
	{ "&file->f_pos_lock", TAKES_MUTEX, "__fdget_pos fdget_pos" },
	{ "&file->f_lock", TAKES_SPINLOCK,
	  "attach_epitem clear_tfile_check_list do_fcntl do_vfs_ioctl ep_attach_file "
	  "ep_register_epitem ep_remove eventpoll_release_file file_check_and_advance_wb_err "
	  "generic_fadvise generic_file_llseek_size ioctl_fionbio setfl sys_ioctl unlist_file" },
	{ "&file->f_lock", TAKES_SPINLOCK_PLAIN, "do_epoll_ctl ep_insert" },
	{ "&file->f_lock", TAKES_HEAP_SPINLOCK, "fasync_insert_entry fasync_remove_entry" },
	{ "&fs->lock", TAKES_SPINLOCK,
	  "bprm_execve check_unsafe_exec copy_fs current_chrooted do_handle_open "
	  "do_handle_to_path get_fs_root get_path_from_fd get_vfsmount_from_fd "
	  "grab_requested_root set_fs_pwd set_fs_root set_root sys_open_by_handle_at" },
	{ "&mapping->i_private_lock", TAKES_SPINLOCK,
	  "aio_free_ring aio_setup_ring bdev_getblk __bforget block_dirty_folio __bread_gfp "
	  "__buffer_migrate_folio create_empty_buffers __find_get_block find_get_block_common "
	  "__find_get_block_nonatomic __find_get_block_slow grow_dev_folio grow_dev_page "
	  "invalidate_inode_buffers mark_buffer_dirty_inode put_aio_ring_file "
	  "remove_inode_buffers try_to_free_buffers write_boundary_block" },
	{ "&mapping->i_private_lock", TAKES_SPINLOCK_NO_IRQSAVE, "aio_migrate_folio" },
	{ "&wb->list_lock", TAKES_SPINLOCK,
	  "collect_wb_stats do_writepages wb_bandwidth_estimate_start writeback_inodes_wb" },
	{ "&wb->list_lock", TAKES_SPINLOCK_PLAIN, "wb_workfn" },
	{ "sb_writers", TAKES_PERCPU_RWSEM,
	  "aio_write backing_file_splice_write direct_splice_actor do_ftruncate do_sendfile "
	  "do_splice do_sys_ftruncate ext4_evict_inode ext4_page_mkwrite file_start_write "
	  "filemap_page_mkwrite kernel_write kmmpd mnt_want_write mnt_want_write_file "
	  "sb_start_write sb_wait_write vfs_clone_file_range vfs_copy_file_range vfs_fallocate "
	  "vfs_iocb_iter_write vfs_iter_write vfs_write vfs_writev write_mmp_block" },
	{ "&ctx->flc_lock", TAKES_SPINLOCK,
	  "fcntl_getlease generic_add_lease generic_delete_lease generic_setlease "
	  "lease_get_mtime locks_owner_has_blockers locks_remove_file locks_remove_lease "
	  "vfs_inode_has_locks" },
	{ "&ctx->flc_lock", TAKES_HEAP_SPINLOCK,
	  "__break_lease flock_lock_inode posix_lock_inode" },
	{ "blocked_lock_lock", TAKES_SPINLOCK,
	  "lease_modify __locks_delete_block locks_delete_block locks_insert_block "
	  "locks_move_blocks locks_start locks_wake_up_blocks" },
	{ "blocked_lock_lock", TAKES_STATIC_SPINLOCK,
	  "__break_lease flock_lock_inode locks_unlink_lock_ctx posix_lock_inode" },
	{ "&fll->lock", TAKES_SPINLOCK,
	  "locks_delete_global_locks locks_insert_global_locks locks_insert_lock_ctx" },
	{ "&fll->lock", TAKES_HEAP_SPINLOCK, "locks_unlink_lock_ctx" },
	{ "file_rwsem", TAKES_PERCPU_RWSEM,
	  "__break_lease fcntl_getlease flock_lock_inode generic_add_lease generic_delete_lease "
	  "generic_setlease locks_remove_file locks_remove_lease locks_start posix_lock_inode" },
	{ "&pipe->mutex", TAKES_MUTEX,
	  "anon_pipe_read anon_pipe_write do_splice do_tee fifo_open fifo_pipe_read "
	  "fifo_pipe_write ipipe_prep iter_file_splice_write opipe_prep pipe_double_lock "
	  "pipe_fasync pipe_fcntl pipe_ioctl __pipe_lock pipe_lock pipe_lock_nested pipe_read "
	  "pipe_release pipe_wait_readable pipe_wait_writable pipe_write splice_file_to_pipe "
	  "splice_from_pipe splice_from_pipe_next splice_to_socket sys_vmsplice "
	  "vmsplice_to_pipe vmsplice_to_user wait_for_partner wait_for_space "
	  "watch_queue_set_filter" },
	{ "&pipe->rd_wait", TAKES_SPINLOCK,
	  "pipe_read pipe_resize_ring pipe_update_tail pipe_write post_one_notification" },
	{ "&ep->lock", TAKES_SPINLOCK,
	  "do_epoll_wait ep_done_scan __ep_eventpoll_poll ep_poll ep_poll_callback "
	  "ep_remove_epi ep_send_events ep_start_scan ep_try_send_events" },
	{ "&ep->lock", TAKES_SPINLOCK_NO_IRQSAVE, "ep_modify" },
	{ "&ep->lock", TAKES_SPINLOCK_IRQ, "do_epoll_ctl ep_insert" },
	{ "epnested_mutex", TAKES_STATIC_MUTEX,
	  "do_epoll_ctl do_epoll_ctl_file epoll_mutex_lock sys_epoll_ctl" },
	{ "&ep->mtx", TAKES_MUTEX,
	  "do_epoll_wait ep_clear_and_put __ep_eventpoll_poll ep_insert ep_loop_check_proc "
	  "ep_poll ep_register_epitem ep_send_events ep_try_send_events get_epoll_tfile_raw_ptr" },
	{ "&ep->mtx", TAKES_HEAP_MUTEX,
	  "do_epoll_ctl do_epoll_ctl_file ep_eventpoll_release ep_free epoll_mutex_lock "
	  "eventpoll_release_file sys_epoll_ctl" },
	{ "&ctx->wqh", TAKES_SPINLOCK,
	  "do_timerfd_gettime eventfd_ctx_remove_wait_queue eventfd_read eventfd_signal_mask "
	  "eventfd_write timerfd_alarmproc timerfd_clock_was_set timerfd_ioctl timerfd_poll "
	  "timerfd_read timerfd_read_iter timerfd_tmrproc timerfd_triggered" },
	{ "&ctx->wqh", TAKES_SPINLOCK_IRQ, "do_timerfd_settime" },
	{ "&ctx->wqh", TAKES_WAIT_QUEUE, "eventfd_poll timerfd_poll" },
	{ "&ctx->ctx_lock", TAKES_SPINLOCK,
	  "aio_remove_iocb free_ioctx_users kiocb_set_cancel_fn sys_io_cancel" },
	{ "&ctx->ctx_lock", TAKES_SPINLOCK_IRQ, "aio_poll aio_poll_complete_work" },
	{ "&ctx->completion_lock", TAKES_SPINLOCK, "user_refill_reqs_available" },
	{ "&ctx->completion_lock", TAKES_SPINLOCK_IRQSAVE, "aio_migrate_folio" },
	{ "&ctx->ring_lock", TAKES_MUTEX,
	  "aio_read_events aio_read_events_ring do_io_getevents ioctx_alloc sys_io_getevents "
	  "sys_io_getevents_time32 sys_io_pgetevents sys_io_pgetevents_time32 sys_io_setup" },
	{ "&seq_file->lock", TAKES_MUTEX, "seq_lseek seq_read_iter" },
	{ "sysctl_lock", TAKES_SPINLOCK,
	  "drop_sysctl_table first_entry get_subdir grab_header insert_header insert_links "
	  "lookup_entry next_entry proc_sys_compare proc_sys_evict_inode proc_sys_getattr "
	  "proc_sys_link_fill_cache proc_sys_lookup proc_sys_make_inode proc_sys_open "
	  "proc_sys_permission proc_sys_poll __register_sysctl_table start_unregistering "
	  "sysctl_follow_link sysctl_head_finish sysctl_head_grab sysctl_is_seen "
	  "unregister_sysctl_table" },
	{ "sysctl_lock", TAKES_STATIC_SPINLOCK, "proc_sys_readdir" },
	{ "proc_subdir_lock", TAKES_RWLOCK,
	  "__proc_create proc_lookup_de proc_readdir_de proc_register remove_proc_entry "
	  "remove_proc_subtree xlate_proc_name" },
	{ "&root->kernfs_rwsem", TAKES_RWSEM,
	  "kernfs_activate kernfs_create_root kernfs_destroy_root kernfs_dop_revalidate "
	  "kernfs_drain kernfs_fill_super kernfs_find_and_get_ns kernfs_fop_readdir "
	  "kernfs_getlink kernfs_iop_get_link kernfs_iop_lookup kernfs_remove "
	  "kernfs_remove_by_name_ns kernfs_remove_self kernfs_walk_and_get_ns" },
	{ "&group->notification_lock", TAKES_SPINLOCK,
	  "fsnotify_destroy_event fsnotify_destroy_group fsnotify_flush_notify "
	  "fsnotify_group_stop_queueing fsnotify_insert_event inotify_poll inotify_read" },
	{ "&tty->atomic_write_lock", TAKES_MUTEX,
	  "file_tty_write send_break tty_send_xchar tty_write_lock" },
	{ "&ldata->output_lock", TAKES_MUTEX,
	  "commit_echoes flush_echoes isig n_tty_open n_tty_receive_buf_closing "
	  "n_tty_receive_buf_common n_tty_receive_buf_standard n_tty_receive_char "
	  "n_tty_receive_char_flagged n_tty_receive_char_flow_ctrl n_tty_receive_signal_char "
	  "n_tty_set_termios n_tty_write process_echoes process_output process_output_block" },
	{ "&tty->termios_rwsem", TAKES_RWSEM,
	  "copy_termios copy_termios_locked get_ltchars get_sgttyb get_tchars isig n_tty_close "
	  "n_tty_flush_buffer n_tty_ioctl n_tty_read n_tty_receive_buf_common "
	  "n_tty_receive_buf_standard n_tty_receive_char_flagged n_tty_receive_signal_char "
	  "n_tty_write set_ltchars set_sgttyb set_tchars set_termios tty_change_softcar "
	  "tty_ldisc_failto tty_ldisc_hangup tty_ldisc_reinit tty_mode_ioctl "
	  "__tty_perform_flush tty_reset_termios tty_send_xchar tty_set_ldisc tty_set_termios "
	  "tty_set_termios_ldisc tty_unthrottle" },
	{ "&lockref->lock", TAKES_SPINLOCK,
	  "lockref_get lockref_get_not_dead lockref_get_not_zero lockref_put_not_zero "
	  "lockref_put_or_lock" },
	{ "&pipe->rd_wait or wr_wait", TAKES_WAIT_QUEUE,
	  "anon_pipe_read anon_pipe_write pipe_poll pipe_read pipe_release pipe_write" },
	{ "&ep->wq", TAKES_WAIT_QUEUE,
	  "ep_done_scan ep_poll_callback ep_send_events ep_try_send_events" },
	{ "&ctx->uring_lock", TAKES_MUTEX, "sys_io_uring_enter" },
	{ 0 },
};
/* clang-format on */
