// SPDX-License-Identifier: GPL-2.0-only
/* Who takes the locks of ext4, XFS and the block layer. */
#include "names/lock_takers/takers.h"

/* clang-format off */
const struct lock_takers lock_takers__disks[] = {
	{ "&bgl->locks[i].lock", TAKES_SPINLOCK,
	  "ext4_free_blocks ext4_free_inode ext4_init_inode_table ext4_lock_group "
	  "ext4_mark_inode_used ext4_mb_clear_bb ext4_mb_find_by_goal ext4_mb_good_group_nolock "
	  "ext4_mb_mark_bb ext4_mb_mark_context ext4_mb_mark_diskspace_used ext4_mb_release "
	  "ext4_mb_scan_group ext4_mb_try_best_found ext4_mballoc_query_range __ext4_new_inode "
	  "ext4_read_block_bitmap_nowait ext4_read_inode_bitmap ext4_trim_all_free "
	  "ext4_trim_extent ext4_trim_fs ext4_try_to_trim_range ext4_validate_block_bitmap "
	  "ext4_validate_inode_bitmap" },
	{ "&ei->i_data_sem", TAKES_RWSEM,
	  "ext4_alloc_file_blocks ext4_da_do_write_end ext4_da_get_block_prep "
	  "ext4_da_map_blocks ext4_datasem_ensure_credits ext4_do_writepages ext4_ext_precache "
	  "ext4_ext_remove_space ext4_ext_replay_shrink_inode ext4_ext_replay_update_ex "
	  "ext4_ext_shift_extents ext4_handle_inode_extension ext4_ind_truncate_ensure_credits "
	  "ext4_map_blocks ext4_map_blocks_es_recheck ext4_release_file ext4_truncate "
	  "ext4_update_disksize_before_punch ext4_update_inode_size ext4_writepages "
	  "mpage_map_and_submit_extent mpage_release_unused_pages" },
	{ "&ei->xattr_sem", TAKES_RWSEM,
	  "ext4_expand_extra_isize ext4_get_es_cache ext4_listxattr ext4_xattr_get "
	  "ext4_xattr_set_credits ext4_xattr_set_handle" },
	{ "&ei->i_es_lock", TAKES_RWLOCK,
	  "ext4_clear_inode_es ext4_es_cache_extent ext4_es_delayed_clu "
	  "ext4_es_find_extent_range ext4_es_insert_delayed_block ext4_es_insert_delayed_extent "
	  "ext4_es_insert_extent ext4_es_lookup_extent ext4_es_remove_extent ext4_es_scan_clu "
	  "ext4_es_scan_range ext4_is_pending ext4_remove_pending" },
	{ "&ei->i_block_reservation_lock", TAKES_SPINLOCK,
	  "ext4_da_release_space ext4_da_reserve_space ext4_da_update_reserve_space "
	  "ext4_rereserve_cluster" },
	{ "&sbi->s_md_lock", TAKES_SPINLOCK,
	  "ext4_mb_free_metadata ext4_mb_use_best_found ext4_try_merge_freed_extent" },
	{ "&sbi->s_es_lock", TAKES_SPINLOCK,
	  "es_do_reclaim_extents __es_insert_extent __es_remove_extent __es_shrink "
	  "ext4_clear_inode_es ext4_es_list_add ext4_es_list_del ext4_es_scan" },
	{ "&sbi->s_orphan_lock", TAKES_MUTEX, "ext4_orphan_add ext4_orphan_del" },
	{ "&lg->lg_mutex", TAKES_MUTEX, "ext4_mb_group_or_file" },
	{ "&journal->j_state_lock", TAKES_RWLOCK,
	  "add_transaction_credits ext4_bmap ext4_change_inode_journal_flag __ext4_iget "
	  "ext4_setattr ext4_wait_for_tail_page_commit jbd2__journal_restart "
	  "jbd2_complete_transaction jbd2_fc_begin_commit __jbd2_fc_end_commit "
	  "jbd2_fc_end_commit jbd2_fc_end_commit_fallback jbd2_journal_abort "
	  "jbd2_journal_ack_err jbd2_journal_begin_ordered_truncate jbd2_journal_clear_err "
	  "jbd2_journal_commit_transaction jbd2_journal_errno jbd2_journal_extend "
	  "jbd2_journal_flush __jbd2_journal_force_commit jbd2_journal_free_reserved "
	  "jbd2_journal_get_log_tail jbd2_journal_invalidate_folio jbd2_journal_load "
	  "jbd2_journal_lock_updates jbd2_journal_next_log_block jbd2_journal_start_commit "
	  "jbd2_journal_start_reserved jbd2_journal_stop jbd2_journal_unlock_updates "
	  "jbd2_journal_update_sb_log_tail jbd2_journal_wait_updates jbd2_log_start_commit "
	  "jbd2_log_wait_commit __jbd2_log_wait_for_space jbd2_mark_journal_empty "
	  "jbd2_trans_will_send_data_barrier jbd2_transaction_committed __jbd2_update_log_tail "
	  "journal_kill_thread journal_unmap_buffer kjournald2 start_this_handle" },
	{ "&journal->j_list_lock", TAKES_SPINLOCK,
	  "jbd2_journal_begin_ordered_truncate jbd2_journal_destroy_checkpoint "
	  "jbd2_journal_file_inode jbd2_journal_flush jbd2_journal_get_log_tail "
	  "jbd2_journal_release_jbd_inode jbd2_journal_shrink_checkpoint_list "
	  "jbd2_log_do_checkpoint __jbd2_log_wait_for_space journal_finish_inode_data_buffers "
	  "journal_submit_data_buffers __journal_try_to_free_buffer" },
	{ "&jh->b_state_lock", TAKES_SPINLOCK, "jbd2_journal_get_undo_access" },
	{ "&journal->j_revoke_lock", TAKES_SPINLOCK,
	  "find_revoke_record insert_revoke_hash jbd2_journal_cancel_revoke jbd2_journal_revoke "
	  "jbd2_journal_set_revoke" },
	{ "&journal->j_checkpoint_mutex", TAKES_MUTEX,
	  "jbd2_journal_commit_transaction jbd2_journal_flush jbd2_journal_wipe "
	  "jbd2_log_do_checkpoint __jbd2_log_wait_for_space jbd2_update_log_tail journal_reset" },
	{ "&journal->j_checkpoint_mutex", TAKES_HEAP_MUTEX, "jbd2_journal_load" },
	{ "&dd->lock", TAKES_SPINLOCK,
	  "dd_bio_merge dd_dispatch_request dd_exit_sched dd_insert_requests "
	  "deadline_dispatch_start" },
	{ "&bfqd->lock", TAKES_SPINLOCK,
	  "bfq_end_wr bfq_exit_icq bfq_exit_queue bfq_finish_requeue_request "
	  "bfq_idle_slice_timer_body bfqq_request_over_limit" },
	{ "&bfqd->lock", TAKES_SPINLOCK_NO_IRQSAVE, "bfq_bio_merge" },
	{ "&hctx->lock", TAKES_SPINLOCK,
	  "blk_mq_request_bypass_insert __blk_mq_sched_dispatch_requests blk_mq_submit_bio "
	  "blk_mq_try_issue_directly blk_mq_try_issue_list_directly hctx_dispatch_start" },
	{ "&hctx->lock", TAKES_SPINLOCK_PLAIN, "blk_mq_requeue_work" },
	{ "&fq->mq_flush_lock", TAKES_SPINLOCK,
	  "blk_insert_flush flush_end_io mq_flush_data_end_io" },
	{ "&journal->j_wait_done_commit", TAKES_WAIT_QUEUE, "jbd2_log_wait_commit" },
	{ "&cil->xc_ctx_lock", TAKES_RWSEM, "xlog_cil_commit" },
	{ "&cil->xc_push_lock", TAKES_SPINLOCK, "xlog_cil_force_seq xlog_cil_push_now" },
	{ "&log->l_icloglock", TAKES_SPINLOCK,
	  "xlog_force_lsn xlog_state_done_syncing xlog_state_get_iclog_space" },
	{ "&bp->b_sema", TAKES_SEMAPHORE, "xfs_buf_lock" },
	{ "&vblk->vqs[i].lock", TAKES_SPINLOCK, "virtblk_done virtio_queue_rq" },
	{ 0 },
};
/* clang-format on */
