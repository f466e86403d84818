version: 1
name: hotel_occupancy
held_out: true
description: >-
  Combines a hotel group's direct bookings with those from travel agencies, spreads every stay over its nights, and
  reports occupancy and the channel mix for June 2025.
parameters:
  long_stay: [4, 5, 6]
  long:
    - {method: ge, words: at least}
    - {method: gt, words: more than}
  trend:
    - {before: 2, nights: three}
    - {before: 4, nights: five}
    - {before: 6, nights: seven}
  breakfast: [12, 14.5, 18]
  merchant_share: [0.78, 0.82, 0.85]
  staff_rooms: [1, 2]
sources:
  direct_bookings:
    description: Bookings made with the hotels themselves, one row each, as they finally stood.
    key: [folio]
    columns:
      folio: Identifies the booking.
      hotel_id: The hotel.
      arrival: The day of arrival, as YYYY-MM-DD.
      departure: The day of departure, as YYYY-MM-DD.
      rooms: How many rooms were booked.
      origin: "`WEB`, `TEL`, `WLK` or `CRP`."
      status: "`confirmed`, `cancelled` or `no_show`."
      prepaid: "`Y` if the guest paid when booking, otherwise `N`."
      nightly_rate: The price of one room for one night, in euros, before any discount.
      discount: Euros off each room each night. Null when there is none.
  channel_messages:
    description: >-
      The channel manager's messages about agency bookings, in no order. Each restates the whole booking. A message that
      is not acknowledged in time is delivered again.
    key: [agency, reference, sequence, delivery]
    columns:
      agency: The travel agency. The encoding of accents varies, and some names end in a space.
      property: The id of the hotel.
      reference: The agency's own booking number. Different agencies use the same numbers.
      sequence: Counts up from 1 with each message about a booking.
      action: "`new`, `modify` or `cancel`. A `modify` after a `cancel` reinstates the booking."
      check_in: The day of arrival, as YYYY-MM-DD.
      check_out: The day of departure, as YYYY-MM-DD.
      units: How many rooms are booked.
      total_price: The price of all the rooms for the whole stay, in euros.
      promotion: The agency's promotion, already included in the price. Null when there is none.
      delivery: 1 for the first delivery of a message, 2 for a repeat.
  hotels:
    description: One row per hotel.
    key: [hotel_id]
    columns:
      hotel_id: Identifies the hotel.
      rooms: How many rooms it has.
  out_of_order:
    description: The maintenance log, one row per work order. Each covers one night, and no two cover the same room.
    key: [work_order]
    columns:
      work_order: Identifies the work order.
      hotel_id: The hotel.
      night: The night affected, as DD/MM/YYYY.
      rooms: How many rooms it affects.
      reason: "`repair`, `refit` or `cleaning`."
stages:
  - id: direct_stays
    inputs: [direct_bookings]
    code: stages/direct_stays.py
    contract: {columns: [hotel_id, channel, arrival, nights, rooms, rate], not_null: [rate]}
  - id: clean_messages
    inputs: [channel_messages]
    code: stages/clean_messages.py
    contract: {not_null: [agency, reference, hotel_id], range: {nights: [1, null]}}
  - id: agency_stays
    inputs: [clean_messages]
    code: stages/agency_stays.sql
    contract: {columns: [hotel_id, channel, arrival, nights, rooms, rate]}
  - id: sold_stays
    inputs: [direct_stays, agency_stays]
    code: stages/sold_stays.sql
    contract: {range: {rate: [0, null]}}
  - id: room_nights
    inputs: [sold_stays]
    code: stages/room_nights.py
    contract: {not_null: [hotel_id, night, stay_type], range: {revenue: [0, null]}}
  - id: closed_rooms
    inputs: [out_of_order]
    code: stages/closed_rooms.py
    contract: {unique: [hotel_id, night]}
  - id: capacity
    inputs: [hotels, closed_rooms]
    code: stages/capacity.py
    contract: {not_null: [available], unique: [hotel_id, night], range: {available: [1, null]}}
  - id: nightly_occupancy
    inputs: [capacity, room_nights]
    code: stages/nightly_occupancy.sql
    contract: {not_null: [sold, occupancy], unique: [hotel_id, night], range: {occupancy: [0, 2]}}
  - id: channel_mix
    inputs: [room_nights]
    code: stages/channel_mix.py
    contract: {unique: [hotel_id, channel, stay_type], range: {share: [0, 1]}}
outputs:
  nightly_occupancy:
    description: One row per hotel and night of June.
    columns:
      hotel_id: The hotel.
      night: The date on which the night begins, as YYYY-MM-DD.
      available: Rooms on sale.
      sold: Rooms sold.
      occupancy: Rooms sold as a fraction of rooms on sale. Above 1 when overbooked.
      revpar: Room revenue per room on sale, in euros, not rounded.
      sold_trend: The trend in rooms sold.
  channel_mix:
    description: One row per hotel, channel and type of stay that sold a night in June.
    columns:
      hotel_id: The hotel.
      channel: The direct channel, or the name of the agency.
      stay_type: "`long` or `short`."
      room_nights: Rooms sold, added up over the nights.
      revenue: Their total room revenue, in euros.
      average_rate: Revenue per room night, in euros, not rounded.
      share: These room nights as a fraction of all the hotel's room nights.
rules:
  direct_channels: "Direct channels are reported by name: WEB is Website, TEL is Phone, WLK is Walk-in and CRP is Corporate."
  direct_price: A direct booking earns its nightly rate less any discount, for each room and night.
  agency_price: The price of an agency booking is spread evenly over its rooms and nights. The day of departure is not a night.
  agency_names: >-
    Agency names are compared and published without surrounding whitespace, in Unicode normalisation form NFC.
  amendments: >-
    An agency booking counts once and takes its fields from its highest-numbered message. If that message is a
    cancellation, there is no booking.
  sold_rooms: >-
    A direct booking counts as sold if it is confirmed, or is a no-show marked as prepaid. A cancelled booking never
    counts, prepaid or not. Two bookings count as two, even if their values are equal.
  report_period: The reports cover the nights of 1 to 30 June 2025, both included. Other nights of a stay are excluded.
  room_revenue: The room revenue of a booking for a night is its rate per room times its number of rooms.
  long_stays: A stay is long when it lasts __LONG_WORDS__ __LONG_STAY__ nights in all, whether or not they fall in June.
  closure_dates: Maintenance writes its dates with the day first.
  capacity: >-
    The rooms on sale on a night are the hotel's rooms less the total that work orders take off sale for that night.
  occupancy: >-
    Occupancy and revenue per room are the hotel's totals for the night over its rooms on sale. A night on which nothing
    was sold is reported with zeros.
  trend: >-
    The trend is a hotel's mean of rooms sold over the __TREND_NIGHTS__ nights that end with the night reported, or as
    many of them as fall in June.
  channel_mix: The average rate is total revenue over total room nights, so that a booking of three rooms weighs three times.
