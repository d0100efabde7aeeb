// SPDX-License-Identifier: GPL-2.0-only
/* Who takes the locks of sockets and the network. */
#include "names/lock_takers/takers.h"

/* clang-format off */
const struct lock_takers lock_takers__network[] = {
	{ "&sk->sk_lock.slock", TAKES_SPINLOCK,
	  "ipv4_sk_update_pmtu __lock_sock __lock_sock_fast lock_sock_nested __release_sock "
	  "release_sock sk_clone_lock __sk_flush_backlog __sk_receive_skb tcp_abort __tcp_close "
	  "tcp_compressed_ack_kick tcp_delack_timer tcp_keepalive_timer tcp_pace_kick "
	  "tcp_tasklet_func tcp_tsq_handler tcp_v4_err tcp_v4_rcv tcp_v6_err tcp_v6_rcv "
	  "tcp_write_timer" },
	{ "&sk->sk_lock.slock", TAKES_SPINLOCK_PLAIN, "inet_csk_listen_stop" },
	{ "&sk->sk_receive_queue.lock", TAKES_SPINLOCK,
	  "manage_oob __skb_try_recv_datagram __sock_queue_rcv_skb udp_rmem_release "
	  "unix_count_nr_fds unix_inq_len" },
	{ "&sk->sk_receive_queue.lock", TAKES_SPINLOCK_PLAIN,
	  "first_packet_length __skb_recv_udp" },
	{ "&sk->sk_receive_queue.lock", TAKES_SKB_QUEUE,
	  "unix_dgram_sendmsg unix_release_sock unix_stream_read_generic unix_stream_sendmsg" },
	{ "&sk->sk_callback_lock", TAKES_RWLOCK,
	  "__inet_accept inet_child_forget netlink_release sk_common_release __sock_i_ino "
	  "sock_i_ino sock_i_uid __tcp_close unix_accept unix_release_sock" },
	{ "&u->lock", TAKES_SPINLOCK,
	  "unix_accept unix_dgram_poll __unix_dgram_recvmsg unix_getname unix_peer_get "
	  "unix_shutdown unix_state_double_lock unix_stream_data_wait" },
	{ "&u->iolock", TAKES_MUTEX,
	  "__unix_dgram_recvmsg unix_ioctl unix_msg_wait_data unix_read_skb unix_set_peek_off "
	  "unix_stream_read_generic unix_stream_read_skb unix_stream_recv_urg "
	  "unix_stream_sendpage" },
	{ "&net->unx.table.locks[i]", TAKES_SPINLOCK,
	  "unix_autobind unix_bind_abstract unix_create1 unix_find_socket_byname unix_get_first "
	  "unix_insert_unbound_socket unix_lookup_by_ino unix_remove_socket "
	  "unix_table_double_lock" },
	{ "unix_gc_lock", TAKES_SPINLOCK,
	  "unix_add_edges unix_del_edges __unix_gc unix_update_edges" },
	{ "&hashinfo->bhash2[i].lock", TAKES_SPINLOCK, "inet_bhash2_addr_any_conflict" },
	{ "&hashinfo->bhash2[i].lock", TAKES_SPINLOCK_PLAIN,
	  "inet_csk_find_open_port inet_csk_get_port" },
	{ "&hashinfo->ehash_locks[i]", TAKES_SPINLOCK,
	  "__inet6_check_established __inet_check_established inet_ehash_insert "
	  "inet_twsk_deschedule_put inet_twsk_purge" },
	{ "&hashinfo->lhash2[i].lock", TAKES_SPINLOCK, "__inet_hash listening_get_first" },
	{ "&hashinfo->lhash2[i].lock", TAKES_SPINLOCK_PLAIN, "inet_unhash" },
	{ "&queue->rskq_lock", TAKES_SPINLOCK, "inet_csk_reqsk_queue_add" },
	{ "&table->hash[i].lock", TAKES_SPINLOCK, "udp_get_first" },
	{ "&sch->q.lock", TAKES_SPINLOCK, "dev_graft_qdisc net_tx_action some_qdisc_is_busy" },
	{ "&txq->_xmit_lock", TAKES_SPINLOCK, "__dev_direct_xmit generic_xdp_tx queue_process" },
	{ "&sd->input_pkt_queue.lock", TAKES_SPINLOCK,
	  "backlog_lock_irq_disable backlog_lock_irq_save enqueue_to_backlog flush_backlog "
	  "kick_defer_list_purge process_backlog rps_lock_irq_disable rps_lock_irqsave "
	  "unregister_netdevice_many_notify" },
	{ "&sd->defer_lock", TAKES_SPINLOCK,
	  "__napi_busy_loop napi_threaded_poll_loop net_rx_action skb_attempt_defer_free "
	  "skb_defer_free_flush" },
	{ "rtnl_mutex", TAKES_MUTEX,
	  "default_device_exit_batch lwtunnel_valid_encap_type netdev_notify_peers "
	  "netdev_run_todo register_netdev unregister_netdev" },
	{ "nl_table_lock", TAKES_RWLOCK,
	  "netlink_bind netlink_broadcast netlink_broadcast_filtered netlink_create "
	  "netlink_getname netlink_getsockopt netlink_lock_table netlink_set_err "
	  "netlink_table_grab" },
	{ "&ul->lock", TAKES_SPINLOCK,
	  "fnhe_flush_routes fnhe_retire_route ip_route_input_rcu ip_route_input_slow "
	  "rt_add_uncached_list rt_cache_route rt_del_uncached_list rt_flush_dev" },
	{ "&ul->lock", TAKES_HEAP_SPINLOCK, "rt_bind_exception rt_set_nexthop" },
	{ "&list->lock", TAKES_SPINLOCK,
	  "skb_dequeue skb_dequeue_tail skb_queue_head skb_queue_purge_reason skb_queue_tail "
	  "skb_unlink" },
	{ "&sk->sk_wq->wait", TAKES_WAIT_QUEUE,
	  "datagram_poll inet_csk_accept sk_stream_wait_memory sk_stream_write_space "
	  "sk_wait_data __skb_wait_for_more_packets sock_alloc_send_pskb sock_def_error_report "
	  "sock_def_readable sock_def_wakeup sock_def_write_space tcp_poll unix_poll "
	  "unix_stream_data_wait unix_stream_read_generic unix_write_space" },
	{ "&u->peer_wait", TAKES_WAIT_QUEUE, "__unix_dgram_recvmsg unix_wait_for_peer" },
	{ 0 },
};
/* clang-format on */
