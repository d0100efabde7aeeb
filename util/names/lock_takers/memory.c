// SPDX-License-Identifier: GPL-2.0-only
/* Who takes the locks of memory. */
#include "names/lock_takers/takers.h"

/* clang-format off */
const struct lock_takers lock_takers__memory[] = {
	{ "&mm->mmap_lock", TAKES_RWSEM,
	  "__access_remote_vm account_locked_vm add_folio_for_migration add_page_for_migration "
	  "aio_setup_ring alloc_bprm create_elf_tables do_exit do_get_mempolicy do_madvise "
	  "do_mbind do_migrate_pages do_mlock do_mprotect_pkey do_pages_stat_array "
	  "do_procmap_query do_tcp_getsockopt exit_mm exit_mmap expand_stack "
	  "fault_in_safe_writeable fault_in_user_writeable faultin_page_range find_tcp_vma "
	  "fixup_user_fault get_arg_page get_mmap_lock_carefully get_user_pages "
	  "get_user_pages_fast get_user_pages_fast_only __get_user_pages_locked "
	  "get_user_pages_remote get_user_pages_unlocked __gup_longterm_locked "
	  "__gup_longterm_unlocked handle_futex_death ioctx_alloc khugepaged khugepaged_do_scan "
	  "__khugepaged_exit khugepaged_scan_mm_slot ksys_shmdt load_elf_binary "
	  "lock_mm_and_find_vma madvise_collapse madvise_dontneed_free madvise_populate "
	  "madvise_remove madvise_willneed map_files_d_revalidate map_files_get_link "
	  "mem_cgroup_can_attach mem_cgroup_count_precharge migrate_to_node __mm_populate "
	  "mmap_read_lock mmap_read_lock_killable mmap_write_lock mmap_write_lock_killable "
	  "mmap_write_lock_nested perf_event_addr_filters_apply pin_user_pages_fast "
	  "pin_user_pages_remote prctl_set_mm prctl_set_mm_map prctl_set_vma "
	  "proc_map_files_lookup proc_map_files_readdir process_vm_rw process_vm_rw_single_vec "
	  "procfs_procmap_ioctl query_vma_setup replace_mm_exe_file sys_brk sys_get_mempolicy "
	  "sys_io_setup sys_mbind sys_mincore sys_mlockall sys_move_pages sys_mremap sys_msync "
	  "sys_munlock sys_munlockall sys_pkey_alloc sys_pkey_free sys_prctl "
	  "sys_process_mrelease sys_remap_file_pages task_mem task_statm task_vsize "
	  "tcp_zerocopy_receive try_to_unuse unuse_mm upgrade_mmap_lock_carefully vm_brk_flags "
	  "vm_mmap_pgoff __vm_munmap" },
	{ "&mm->mmap_lock", TAKES_RWSEM_KILLABLE,
	  "clear_refs_write copy_mm copy_process do_mseal do_shmat dup_mm dup_mmap m_start "
	  "setup_arg_pages" },
	{ "&vma->vm_lock->lock", TAKES_RWSEM,
	  "aio_ring_mmap ext4_file_mmap free_pgtables madvise_update_vma mlock_fixup "
	  "mlock_vma_pages_range mmap_vmcore mprotect_fixup perf_mmap process_vma_walk_lock "
	  "relay_mmap_buf remap_pfn_range remap_pfn_range_internal remap_pfn_range_notrack "
	  "remap_vmalloc_range_partial set_vma_sealed __split_vma tcp_mmap vm_flags_clear "
	  "vm_flags_set vm_insert_page vm_insert_pages vma_merge_existing_range vma_modify "
	  "vma_shrink vma_start_write vms_gather_munmap_vmas walk_page_range "
	  "walk_page_range_vma walk_page_vma" },
	{ "&anon_vma->rwsem", TAKES_RWSEM,
	  "anon_vma_clone anon_vma_fork anon_vma_free anon_vma_lock_read anon_vma_lock_write "
	  "__anon_vma_prepare folio_lock_anon_vma_read lock_anon_vma_root move_pages_huge_pmd "
	  "move_pages_pte __put_anon_vma rmap_walk_anon rmap_walk_anon_lock unlink_anon_vmas "
	  "validate_mm vm_lock_anon_vma" },
	{ "&mapping->i_mmap_rwsem", TAKES_RWSEM,
	  "collapse_file folio_mkclean folio_referenced huge_pmd_share i_mmap_lock_read "
	  "i_mmap_lock_write retract_page_tables rmap_walk rmap_walk_file rmap_walk_locked "
	  "try_to_migrate try_to_unmap unlink_file_vma unlink_file_vma_batch_process "
	  "unmap_mapping_folio unmap_mapping_pages unmap_ref_private vm_lock_mapping "
	  "vma_link_file" },
	{ "mapping.invalidate_lock", TAKES_RWSEM,
	  "do_dentry_open ext4_break_layouts ext4_change_inode_journal_flag ext4_da_write_begin "
	  "ext4_inode_extension_cleanup ext4_page_mkwrite ext4_write_begin filemap_create_folio "
	  "filemap_fault filemap_get_pages filemap_invalidate_inode filemap_invalidate_lock_two "
	  "filemap_read filemap_update_page iomap_write_delalloc_release page_cache_ra_order "
	  "page_cache_ra_unbounded" },
	{ "page_table_lock (ptl)", TAKES_SPINLOCK,
	  "__anon_vma_prepare change_huge_pmd change_huge_pud collapse_pte_mapped_thp "
	  "copy_huge_pud __do_huge_pmd_anonymous_page do_huge_pmd_numa_page do_huge_pmd_wp_page "
	  "do_numa_page do_set_pmd do_swap_page double_pt_lock expand_downwards "
	  "expand_stack_locked expand_upwards filemap_fault_recheck_pte_none "
	  "find_extend_vma_locked folio_walk_start follow_huge_pmd_pte follow_huge_pud "
	  "follow_pfnmap_start follow_pmd_mask follow_pud_mask __get_user_pages "
	  "handle_pte_fault huge_pmd_set_accessed huge_pmd_share huge_pte_lock "
	  "huge_pud_set_accessed insert_pfn_pmd insert_pfn_pud map_pte __migration_entry_wait "
	  "__migration_entry_wait_huge migration_entry_wait_huge move_huge_pmd move_huge_pte "
	  "move_huge_pud move_normal_pmd move_normal_pud move_page_tables move_pages "
	  "move_pages_pte move_pgt_entry move_ptes __p4d_alloc page_vma_mapped_walk __pmd_alloc "
	  "pmd_install pmd_lock pmd_migration_entry_wait __pmd_trans_huge_lock "
	  "__pte_alloc_kernel __pte_offset_map_lock pte_offset_map_lock pte_unmap_same "
	  "__pud_alloc __pud_trans_huge_lock __split_huge_pmd __split_huge_pud unmap_page_range "
	  "vmf_insert_pfn_pmd vmf_insert_pfn_pud walk_hugepd_range walk_pgd_range zap_huge_pmd "
	  "zap_huge_pud zap_pmd_range" },
	{ "page_table_lock (ptl)", TAKES_SPINLOCK_NO_IRQSAVE,
	  "do_pte_missing __handle_mm_fault handle_mm_fault __zap_vma_range" },
	{ "page_table_lock (ptl)", TAKES_SPINLOCK_PLAIN, "filemap_fault" },
	{ "page_table_lock (ptl)", TAKES_HEAP_SPINLOCK,
	  "copy_huge_pmd copy_page_range copy_pte_range do_huge_pmd_anonymous_page "
	  "retract_page_tables" },
	{ "&zone->lock", TAKES_SPINLOCK,
	  "alloc_contig_pages alloc_contig_pages_noprof alloc_pages_bulk_noprof "
	  "alloc_pages_exact_nid_noprof alloc_pages_exact_noprof balance_pgdat compact_zone "
	  "compaction_alloc fast_find_migrateblock fast_isolate_freepages free_one_page "
	  "__free_pages_core __free_pages_ok free_pcppages_bulk free_unref_folios "
	  "free_unref_page get_page_from_freelist kswapd make_alloc_exact mark_free_pages "
	  "pagetypeinfo_showfree_print put_page_back_buddy reserve_highatomic_pageblock rmqueue "
	  "rmqueue_buddy rmqueue_bulk __rmqueue_pcplist __setup_per_zone_wmarks split_free_page "
	  "take_page_off_buddy unreserve_highatomic_pageblock walk_zones_in_node" },
	{ "&zone->lock", TAKES_SPINLOCK_IRQSAVE,
	  "free_frozen_page_commit __free_frozen_pages setup_per_zone_wmarks" },
	{ "&lruvec->lru_lock", TAKES_SPINLOCK,
	  "check_move_unevictable_folios evict_folios folio_activate folio_batch_move_lru "
	  "folio_isolate_lru folio_lruvec_lock folio_lruvec_lock_irq folio_lruvec_lock_irqsave "
	  "folio_lruvec_relock_irq folio_mark_accessed __folio_put folios_put_refs inc_max_seq "
	  "lru_note_cost __mlock_folio mlock_folio mlock_folio_batch __mlock_new_folio "
	  "__mlock_new_page __mlock_page move_folios_to_lru __munlock_folio __munlock_page "
	  "__page_cache_release prepare_scan_control prepare_scan_count put_pages_list "
	  "release_pages shrink_active_list shrink_inactive_list walk_mm" },
	{ "&lruvec->lru_lock", TAKES_SPINLOCK_IRQ, "run_cmd shrink_lruvec shrink_node" },
	{ "&mapping->i_pages.xa_lock", TAKES_SPINLOCK,
	  "add_to_swap_cache clear_shadow_from_swap_cache delete_from_swap_cache "
	  "__filemap_add_folio __folio_mark_dirty __folio_migrate_mapping folio_migrate_mapping "
	  "__folio_start_writeback memfd_add_seals memfd_fcntl memfd_tag_pins "
	  "memfd_wait_for_pins replace_page_cache_folio replace_page_cache_page "
	  "shmem_add_to_page_cache shmem_delete_from_page_cache shmem_replace_folio "
	  "shmem_split_large_entry tag_pages_for_writeback truncate_inode_pages_final" },
	{ "&mapping->i_pages.xa_lock", TAKES_SPINLOCK_NO_IRQSAVE, "shmem_charge" },
	{ "&mapping->i_pages.xa_lock", TAKES_SPINLOCK_IRQ,
	  "clear_shadow_entries clear_shadow_entry collapse_file delete_from_page_cache_batch "
	  "filemap_remove_folio inode_do_switch_wbs invalidate_complete_folio2 "
	  "invalidate_inode_pages2_range __remove_mapping truncate_folio_batch_exceptionals "
	  "__try_to_reclaim_swap" },
	{ "&n->list_lock", TAKES_SPINLOCK,
	  "alloc_single_from_new_slab count_partial count_partial_free_approx deactivate_slab "
	  "free_to_partial_list get_from_partial_node get_partial_node get_partial_node_bulk "
	  "__kmalloc_cache_node_noprof __kmalloc_cache_noprof __kmalloc_node_noprof "
	  "__kmalloc_node_track_caller_noprof __kmalloc_noprof __kmem_cache_alloc_bulk "
	  "kmem_cache_alloc_bulk_noprof kmem_cache_alloc_lru_noprof "
	  "kmem_cache_alloc_node_noprof kmem_cache_alloc_noprof __kmem_cache_create "
	  "__kmem_cache_do_shrink __put_partials __refill_objects_node ___slab_alloc "
	  "__slab_alloc_node slab_alloc_node __slab_free slab_memory_callback "
	  "slab_out_of_memory validate_slab_cache validate_slab_node" },
	{ "&n->list_lock", TAKES_SPINLOCK_NO_IRQSAVE, "__kmem_cache_shrink" },
	{ "&n->list_lock", TAKES_SPINLOCK_IRQ, "free_partial __kmem_cache_shutdown" },
	{ "&n->list_lock", TAKES_HEAP_SPINLOCK, "free_partial __kmem_cache_shutdown" },
	{ "pcpu_lock", TAKES_SPINLOCK,
	  "free_percpu pcpu_alloc pcpu_alloc_noprof pcpu_balance_free pcpu_balance_populated "
	  "pcpu_balance_workfn pcpu_create_chunk pcpu_destroy_chunk pcpu_reclaim_populated" },
	{ "pcpu_alloc_mutex", TAKES_MUTEX, "pcpu_alloc pcpu_alloc_noprof pcpu_balance_workfn" },
	{ "&fbc->lock", TAKES_SPINLOCK,
	  "percpu_counter_add_batch __percpu_counter_limited_add percpu_counter_set "
	  "__percpu_counter_sum percpu_counter_sync" },
	{ "percpu_counters_lock", TAKES_SPINLOCK,
	  "percpu_counter_destroy_many __percpu_counter_init_many" },
	{ "&vn->busy.lock", TAKES_SPINLOCK,
	  "find_unlink_vmap_area find_vmap_area_exceed_addr_lock free_vmap_block" },
	{ "&vn->busy.lock", TAKES_HEAP_SPINLOCK, "find_vmap_area free_vmap_area" },
	{ "&vn->lazy.lock", TAKES_HEAP_SPINLOCK, "free_vmap_area_noflush" },
	{ "vmap_area_lock", TAKES_SPINLOCK,
	  "find_vm_area __get_vm_area_node remap_vmalloc_range_partial remove_vm_area s_start "
	  "setup_vmalloc_vm vfree vmap vread vunmap" },
	{ "vmap_area_lock", TAKES_STATIC_SPINLOCK, "find_vmap_area vm_unmap_ram" },
	{ "free_vmap_area_lock", TAKES_SPINLOCK, "reclaim_list_global" },
	{ "free_vmap_area_lock", TAKES_STATIC_SPINLOCK, "decay_va_pool_node purge_vmap_node" },
	{ "&ds_queue->split_queue_lock", TAKES_SPINLOCK,
	  "deferred_split_folio deferred_split_scan __folio_unqueue_deferred_split" },
	{ "hugetlb_lock", TAKES_SPINLOCK,
	  "bulk_vmemmap_restore_error free_hpage_workfn free_huge_folio gather_surplus_pages "
	  "__nr_hugepages_store_common prep_and_add_allocated_folios "
	  "return_unused_surplus_pages try_to_free_low __update_and_free_page "
	  "update_and_free_pages_bulk" },
	{ "&hugetlb_fault_mutex_table[i]", TAKES_MUTEX, "__mcopy_atomic memfd_alloc_folio" },
	{ "&nlru->lock", TAKES_SPINLOCK,
	  "list_lru_add list_lru_del list_lru_walk_node list_lru_walk_one list_lru_walk_one_irq "
	  "memcg_reparent_list_lru_node" },
	{ "&info->lock", TAKES_SPINLOCK,
	  "shmem_alloc_and_add_folio shmem_getattr shmem_recalc_inode shmem_uncharge "
	  "shmem_undo_range" },
	{ "&info->lock", TAKES_SPINLOCK_IRQSAVE, "shmem_charge" },
	{ "&info->lock", TAKES_SPINLOCK_IRQ, "shmem_get_folio_gfp" },
	{ "&sbinfo->stat_lock", TAKES_SPINLOCK,
	  "shmem_free_inode __shmem_get_inode shmem_get_inode shmem_get_sbmpol shmem_initxattrs "
	  "shmem_link shmem_reconfigure shmem_reserve_inode shmem_unlink "
	  "shmem_xattr_handler_set" },
	{ "&si->lock", TAKES_SPINLOCK,
	  "get_swap_page_of_type swap_discard_work swap_info_get_cont "
	  "swap_offset_available_and_locked swap_reclaim_full_clusters swap_reclaim_work" },
	{ "&si->lock", TAKES_HEAP_SPINLOCK,
	  "count_swap_pages enable_swap_info reinsert_swap_info" },
	{ "&ci->lock", TAKES_SPINLOCK, "lock_cluster" },
	{ "objcg_lock", TAKES_SPINLOCK, "memcg_reparent_objcgs obj_cgroup_release" },
	{ "&xa->xa_lock", TAKES_SPINLOCK,
	  "ida_alloc_range ida_free xa_clear_mark xa_erase xa_set_mark xa_store xa_store_range" },
	{ "&folio_wait_table[i]", TAKES_SPINLOCK, "folio_wait_bit_common folio_wake_bit" },
	{ "&folio_wait_table[i]", TAKES_SPINLOCK_IRQSAVE, "folio_end_read folio_unlock" },
	{ "&folio_wait_table[i]", TAKES_WAIT_QUEUE, "folio_wait_bit_common" },
	{ "&barn->lock", TAKES_SPINLOCK_IRQSAVE,
	  "barn_get_empty_sheaf barn_put_empty_sheaf barn_put_full_sheaf "
	  "barn_replace_empty_sheaf barn_replace_full_sheaf rcu_free_sheaf" },
	{ 0 },
};
/* clang-format on */
